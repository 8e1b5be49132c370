"""A site's files, checked and laid out as a box expects them, on its card or over SSH."""

import shutil
from pathlib import Path

from deploy.box.card import CONFIG, MODELS
from deploy.box.setup import model_files
from deploy.box.site import Site
from edge.events.reporter import Reporter
from edge.options import PipelineOptions
from edge.pipeline import Pipeline
from edge.settings import Settings


def pack_settings(folder: Path, config: Path) -> Site:
    site = Site.load(config)
    for name, path in {**site.files, CONFIG: config}.items():
        shutil.copyfile(path, folder / name)
    return site


def pack_models(folder: Path, models: Path) -> None:
    (folder / MODELS).mkdir()
    for path in model_files(models):
        shutil.copyfile(path, folder / MODELS / path.name)
    Pipeline(PipelineOptions(models=models)).check_models()


def check_labels(site: Site, models: Path | None) -> None:
    """Fails if the settings name a level or a label that the models lack."""
    for camera in site.cameras.values():
        kept = {key: camera[key] for key in ("levels", "zones", "lines", "rules") if key in camera}
        settings = Settings(**kept, models=models)
        Reporter(settings, Pipeline(settings).levels)
