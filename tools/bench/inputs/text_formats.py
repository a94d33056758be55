"""The same boxes as COCO JSON and in a text format. Each writer keeps only what its format can store."""

from collections.abc import Callable, Iterator
from pathlib import Path

from numpy.random import Generator

from bench.inputs.pair import Documents, Record

LABELS, RESULTS = "labels", "results"
FRAMES_PER_SEQUENCE = 500


def get_stem(rank: int) -> str:
    return f"s{rank // FRAMES_PER_SEQUENCE:03}_{rank % FRAMES_PER_SEQUENCE + 1:06}"


def write_json(
    documents: Documents, directory: Path, has_classes: bool = True, score_digits: int = 5
) -> None:
    """Also simplifies `documents`: images get the ids 0, 1, 2..., and no object is a crowd."""
    ranks = documents.rank_ids("images")
    for image in documents.images:
        image.update(id=ranks[image["id"]], file_name=get_stem(ranks[image["id"]]) + ".jpg")
    documents.ground_truth["categories"] = [
        {"id": key, "name": f"class{key}"}
        for key in (documents.rank_ids("categories") if has_classes else [1])
    ]
    for record in documents.boxes:
        record.update(
            image_id=ranks[record["image_id"]], category_id=record["category_id"] if has_classes else 1
        )
    for record in documents.objects:
        record["iscrowd"] = 0
    for record in documents.predictions:
        record["score"] = round(record["score"], score_digits)
    documents.write(directory)


def iterate_images(documents: Documents, records: list[Record]) -> Iterator[tuple[str, list[Record]]]:
    return ((get_stem(rank), rows) for rank, rows in sorted(documents.group_by_image(records).items()))


def join_rows(template: str, rows: list[Record]) -> str:
    return "".join(
        template.format(x=x, y=y, w=w, h=h, right=round(x + w, 3), bottom=round(y + h, 3), **row)
        for row in rows
        for x, y, w, h in [row["bbox"]]
    )


def write_files(
    documents: Documents, directory: Path, extension: str, render: Callable[[str, list[Record]], str]
) -> None:
    directory.mkdir()
    records = documents.objects if directory.name == LABELS else documents.predictions
    for stem, rows in iterate_images(documents, records):
        (directory / (stem + extension)).write_text(render(stem, rows))


def write_kitti(documents: Documents, directory: Path, rng: Generator) -> None:
    write_json(documents, directory)
    row = "class{category_id} 0.00 0 -1.20 {x} {y} {right} {bottom} 1.50 1.60 3.90 -2.10 1.70 20.50 -1.10"
    write_files(documents, directory / LABELS, ".txt", lambda _, rows: join_rows(row + "\n", rows))
    write_files(documents, directory / RESULTS, ".txt", lambda _, rows: join_rows(row + " {score}\n", rows))


def write_wider_face(documents: Documents, directory: Path, rng: Generator) -> None:
    def format_image(stem: str, rows: list[Record], row_end: str = "{score}") -> str:
        return f"{stem}.jpg\n{len(rows)}\n" + join_rows("{x} {y} {w} {h} " + row_end + "\n", rows)

    write_json(documents, directory, has_classes=False)
    images = iterate_images(documents, documents.objects)
    (directory / LABELS).write_text("".join(format_image(*image, "0 0 0 0 0 0") for image in images))
    write_files(documents, directory / RESULTS, ".txt", format_image)


def write_visdrone(documents: Documents, directory: Path, rng: Generator) -> None:
    write_json(documents, directory, has_classes=False)
    row = "{x},{y},{w},{h},"
    write_files(documents, directory / LABELS, ".txt", lambda _, rows: join_rows(row + "1,1,0,0\n", rows))
    write_files(
        documents, directory / RESULTS, ".txt", lambda _, rows: join_rows(row + "{score},1,-1,-1\n", rows)
    )


def write_mot(documents: Documents, directory: Path, rng: Generator) -> None:
    write_json(documents, directory, has_classes=False)
    inputs = (LABELS, documents.objects, "1,1,1"), (RESULTS, documents.predictions, "{score},-1,-1,-1")
    for name, records, row_end in inputs:
        (directory / name).mkdir()
        for stem, rows in iterate_images(documents, records):
            sequence, frame = stem.split("_")
            with (directory / name / f"{sequence}.txt").open("a") as file:
                file.write(join_rows(f"{int(frame)}" + ",-1,{x},{y},{w},{h}," + row_end + "\n", rows))


def write_darknet_log(documents: Documents, directory: Path, rng: Generator) -> None:
    for record in documents.predictions:
        record["bbox"] = [round(value) for value in record["bbox"]]
    write_json(documents, directory, score_digits=2)
    row = "class{category_id}: {score:.0%}\t(left_x: {x:4}   top_y: {y:4}   width: {w:4}   height: {h:4})\n"
    (directory / RESULTS).write_text(
        "".join(
            f"{stem}.jpg: Predicted in 4.100000 milli-seconds.\n" + join_rows(row, rows)
            for stem, rows in iterate_images(documents, documents.predictions)
        )
    )


def write_kaggle(documents: Documents, directory: Path, rng: Generator) -> None:
    write_json(documents, directory)
    rows = (
        f"{stem}," + join_rows("class{category_id} {score} {x} {y} {w} {h} ", rows) + "\n"
        for stem, rows in iterate_images(documents, documents.predictions)
    )
    (directory / RESULTS).write_text("image_id,PredictionString\n" + "".join(rows))


def write_image_tables(documents: Documents, directory: Path, rng: Generator) -> None:
    write_json(documents, directory)
    header, row = "class,x,y,w,h,score\n", "class{category_id},{x},{y},{w},{h},{score}\n"
    write_files(documents, directory / RESULTS, ".csv", lambda _, rows: header + join_rows(row, rows))
