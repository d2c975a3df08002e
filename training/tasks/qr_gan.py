"""Training QR-GAN as published, and with a supervising decoder network."""

from copy import copy
from dataclasses import replace

import numpy as np
from keras import ops

from config import QrConfig
from dataset_utils.batches.whole_pictures import WholePictures
from losses.paper_codes import decoding_loss, reconstruction_loss, without_anchors
from models.decoder_network import DecoderNetwork
from models.generators import PaperQrModel
from models.layers import Tensor, to_signed
from models.model_files import Card
from models.painter import Painter
from plumbing.sheets import contact_sheet
from qr_codes.published import SIDE, code_batch
from training.task import Learner, Phase, Report, Scalars, Setup, Step
from training.tasks.balancing import balanced_at_pictures, balanced_at_weights
from training.tasks.paper_camera import camera_views
from training.tasks.paper_gan import StyleGanTask
from training.tasks.paper_scans import QUICK_DECODERS, code_sampler, decode_rates, real_verdicts

SNAPSHOT_RATE = 0.9
REPORT_CODES = 32
DECODER_RATE = 0.01


class PaperQrTask(StyleGanTask):
    """All `--data` folders together are one look."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        config = setup.config.model
        assert isinstance(config, QrConfig)
        self.config = config
        self.look = "+".join(folder.resolve().name for folder in setup.data)
        self._pictures = WholePictures(setup.data, SIDE)
        self.make_models(lambda: PaperQrModel(config))
        self.start(setup, [self.model], SIDE, SIDE)
        if self.settings.decoder_weight:
            self.decoder = DecoderNetwork()
            self.decoder_learner = Learner([self.decoder], DECODER_RATE, self.replicas, (0.9, 0.99))
        self._sample = code_sampler(self.g_clone, self.precision)
        self._reports = 0

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        return code_batch(rng, size) | {"pictures": self._pictures(rng, size)}

    def generator(self) -> Painter:
        return self.model.painter

    def draw(self, step: Step, styles: Tensor) -> Tensor:
        size = styles.shape[0]
        noise = step.random.normal(size, *self.model.painter.noise_shape(SIDE, SIDE))
        return self.model(step.batch["rasters"][:size], styles, noise, precision=self.precision)

    def seen(self, step: Step, fake: Tensor) -> Tensor:
        return without_anchors(fake)

    def real(self, step: Step) -> Tensor:
        return without_anchors(to_signed(step.batch["pictures"]))

    def main_phases(self, number: int) -> tuple[Phase, ...]:
        return (self.compete_and_encode,)

    def compete_and_encode(self, step: Step) -> Scalars:
        replay = replace(step, random=copy(step.random))  # both gradients come from the same pictures

        def code_loss() -> tuple[Tensor, tuple[Tensor, Scalars]]:
            fake = self.draw(step, self.styles(step))
            value, scalars = self._code_loss(step, fake)
            return value, (ops.stop_gradient(fake), scalars)

        code_gradients, (fake, scalars) = self.learner.gradients(code_loss)
        weight = self.settings.qr_weight * ops.minimum(step.number / self.settings.ramp_steps, 1.0)
        scalars |= self.compete(
            replay, lambda gradients: balanced_at_weights(gradients, code_gradients, weight)
        )
        if self.settings.decoder_weight:
            scalars |= self.teach_decoder(step, fake)
        return scalars | {"qr_weight": weight}

    def _code_loss(self, step: Step, fake: Tensor) -> tuple[Tensor, Scalars]:
        """The decoder network turns the code's gradient, but balancing keeps its size the same."""

        def reconstruction(pictures: Tensor) -> Tensor:
            return reconstruction_loss(pictures, step.batch["rasters"])

        def unreadability(pictures: Tensor) -> Tensor:
            logits = self.decoder(self._views(step, pictures), precision=self.precision)
            return decoding_loss(logits, step.batch["modules"], 1.0)

        terms = [("reconstruction", 1.0, reconstruction)]
        if self.settings.decoder_weight:
            terms.append(("unreadability", self.settings.decoder_weight, unreadability))
        return balanced_at_pictures(fake, terms)

    def _views(self, step: Step, pictures: Tensor) -> Tensor:
        return camera_views(pictures, to_signed(step.batch["pictures"]), step.random)

    def teach_decoder(self, step: Step, fake: Tensor) -> Scalars:
        """Pictures faded towards their plain codes supply readable examples before the generator does."""
        batch = step.batch
        share = step.random.uniform(fake.shape[0], 1, 1, 1)
        faded = (1 - share) * ops.clip(fake, -1, 1) + share * batch["rasters"]
        views = ops.concatenate([self._views(step, fake), self._views(step, faded)])
        modules, messages = (ops.concatenate([batch[name]] * 2) for name in ("modules", "messages"))
        verdicts = real_verdicts(views, messages)

        def loss() -> tuple[Tensor, Scalars]:
            logits = self.decoder(views, precision=self.precision)
            value = decoding_loss(logits, modules, verdicts)
            error = ops.mean(ops.abs(ops.sigmoid(logits[1]) - verdicts))
            return value, {"decoder": value, "verdict_error": error}

        return self.decoder_learner.minimize(loss) | {"views_read": ops.mean(verdicts[: fake.shape[0]])}

    def card(self) -> Card:
        return Card(self.config, looks=(self.look,))

    def report(self) -> Report:
        self._reports += 1  # fresh codes each time, or the snapshot would be chosen to suit one batch
        codes, pictures = self._sample(self._reports, REPORT_CODES)
        rates = decode_rates(codes, pictures)
        rate = float(np.mean(list(rates.values())))
        scalars = {"decode_rate": rate} | {f"decode_rate/{name}": value for name, value in rates.items()}
        # The paper asks one decoder that samples modules' centres. OpenCV votes over whole modules.
        is_valid = min(rates[name] for name in QUICK_DECODERS if name in rates) >= SNAPSHOT_RATE
        return Report(contact_sheet(list(pictures), 2100), scalars, keep_snapshot=is_valid)
