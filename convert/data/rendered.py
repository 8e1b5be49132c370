"""Rendered stills, made in seeded shards on every core and cached outside git."""

import hashlib
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from convert.data.still import Still
from convert.render.actors import Cast
from convert.render.episode import Episode
from convert.render.framing import FRAMINGS
from convert.render.scenery import Scenery

CACHE = Path(".cache/stills")
SHARD = 500
EDITION = 11
"""Raise it when the renderer or the runtime's masking changes, so that old shards go unused."""


@dataclass(frozen=True)
class Batch:
    material: Path
    framing: str
    held_out: bool = False
    """With bodies and motions that training never sees."""
    procedural: bool = False
    """With no photo in it, so that it may be committed."""
    seed: int = 0

    def stills(self, count: int) -> list[Still]:
        shards = range(-(-count // SHARD))
        if missing := [shard for shard in shards if not self._path(shard).exists()]:
            CACHE.mkdir(parents=True, exist_ok=True)
            with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
                list(tqdm(pool.map(self._render, missing), "rendering", len(missing)))
        loaded = (pickle.loads(self._path(shard).read_bytes()) for shard in shards)
        return [still for shard in loaded for still in shard][:count]

    def _key(self, shard: int) -> list[int]:
        kind = list(FRAMINGS).index(self.framing)
        return [EDITION, kind, self.held_out, self.procedural, self.seed, shard]

    def _path(self, shard: int) -> Path:
        material = hashlib.sha256(bytes(self.material.resolve())).hexdigest()[:8]
        return CACHE / f"{material}-{'-'.join(str(int(part)) for part in self._key(shard))}.pickle"

    def _render(self, shard: int) -> None:
        cv2.setNumThreads(1)
        rng = np.random.default_rng(self._key(shard))
        cast, scenery = _load(self.material, self.held_out, self.procedural)
        framing = FRAMINGS[self.framing]
        stills = [Episode(cast, scenery, framing, rng).still() for _ in range(SHARD)]
        unfinished = self._path(shard).with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(stills))
        unfinished.replace(self._path(shard))


@cache
def _load(material: Path, held_out: bool, procedural: bool) -> tuple[Cast, Scenery]:
    return Cast(material, held_out), Scenery() if procedural else Scenery.load(material)
