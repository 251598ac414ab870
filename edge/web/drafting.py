"""Making a draft of a job and trying it. Nothing here changes what the line runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from edge.frames.files import read_frame
from edge.frames.frame import Encoding, Frame, shrink
from edge.inspection.limits import Limits
from edge.inspection.pictures import regions_picture
from edge.jobs.job import Job
from edge.light.model import LightModel
from edge.teaching.summary import summarise
from edge.teaching.teach import Lesson, NewJob, teach
from edge.web import channel as channel  # It lets a job be pickled.
from edge.web.describe import Json, describe_verdict
from edge.web.pictures import THUMBNAIL_SIZE, picture_url
from edge.web.window import Sample


@dataclass(frozen=True, eq=False)
class Draft:
    job: Job
    review: Json


def draft_from_goldens(
    files: Sequence[Path],
    encoding: Encoding,
    lesson: Lesson,
    model: LightModel,
    recent: Sequence[Sample],
) -> Draft:
    frames = ((f"golden {n}", read_frame(file, encoding)) for n, file in enumerate(files, 1))
    return _reviewed(teach(frames, lesson, model), recent)


def draft_from_limits(job: Job, limits: Limits, recent: Sequence[Sample]) -> Draft:
    return _reviewed(NewJob(replace(job, limits=limits)), recent)


def _reviewed(new: NewJob, recent: Sequence[Sample]) -> Draft:
    job, judge, standard = new.job, new.judge, new.job.standard
    trial = [
        {
            "part_id": sample.part_id,
            "picture": picture_url(Frame.from_linear(shrink(sample.image, THUMBNAIL_SIZE)).pixels),
            "before": describe_verdict(sample.result),
            "draft": describe_verdict(judge.judge(sample.image)[0]),
        }
        for sample in recent
        if (sample.frame_size, sample.encoding) == (standard.frame_size, standard.encoding)
    ]
    picture = picture_url(regions_picture(standard, job.limits))
    return Draft(job, {"summary": summarise(new), "picture": picture, "trial": trial})
