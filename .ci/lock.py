"""Lock the latest release of every dependency: `make lock`.

Poetry takes TensorFlow's needs from its wheel for an older Python, whose h5py has no build for 3.14.
This corrects that one line to what the wheel for 3.14 says.
"""

import sys
from typing import Any

from poetry.console.application import main
from poetry.repositories.cached_repository import CachedRepository

published = CachedRepository.get_release_info


def corrected(repository: CachedRepository, name: str, version: Any) -> Any:
    info = published(repository, name, version)
    if name == "tensorflow":
        info.requires_dist = ["h5py~=3.15.1" if one.startswith("h5py") else one for one in info.requires_dist]
    return info


CachedRepository.get_release_info = corrected
sys.argv[1:] = ["lock", "--regenerate"]
sys.exit(main())
