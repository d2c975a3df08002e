from inference.codes import CodeRequest, batch, folder, write_codes
from tests.inference.codes.clouds import manifest


def test_threads_and_processes_write_the_same_files(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "CODES_A_PROCESS", 2)
    monkeypatch.setattr(folder, "SHEET_CODES", 2)

    def files(workers):
        path = tmp_path / str(workers)
        write_codes(CodeRequest(["a", "b"], num_inferences=2, seed=1, workers=workers, output_dir=path))
        assert [line["size_px"] for line in manifest(path)] == [435] * 4
        return {file.name: file.read_bytes() for file in path.iterdir()}

    assert files(1) == files(3) == files(5)
