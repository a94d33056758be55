"""Small inputs in every format, and command lines that together cover every subcommand, every option that
names a file, and every output. BOXEVAL_THOROUGH=1 runs every case instead of a sample."""

import gzip
import json
import os
import random
import shutil
from pathlib import Path

from support import box_files as files
from support import record_files as records

THOROUGH = os.environ.get("BOXEVAL_THOROUGH") == "1"

PLOTS = "--plots out --plot-size 200x200"
TABLES = "--json out/r.json --csv out/r.csv --markdown out/r.md --latex out/r.tex"
GATE = "--json out/r.json --junit out/r.xml --markdown out/r.md --latex out/r.tex"
RUNS = {
    "eval": f"eval gt.json pred.json {TABLES} --full-json out/full.json --slice weather",
    "intervals": "eval gt.json pred.json --intervals --resamples 100 --protocol all --json -",
    "png": f"eval gt.json pred.json {PLOTS} --slice groups.csv",
    "slices": "eval gt.json pred.json --slice groups.csv",
    "svg": f"eval gt.json pred.json {PLOTS} --plot-format svg --coco-summary",
    "html": "eval set/data.yaml dump --html out/r.html",
    "check": f"check gt.json worse.json --baseline baseline.json --rules rules.json {GATE}",
    "significant": "check gt.json worse.json --baseline-predictions pred.json --max-drop 0 --significant "
    "--resamples 100",
    "slice-rules": "check gt.json worse.json --baseline-predictions pred.json --slice weather "
    "--min-objects 1 --slice-max-drop 0 --significant --resamples 100 --markdown out/r.md",
    "fail-on": "check gt.json pred.json --fail-on annotation-id-zero",
    "compare": f"compare gt.json pred.json worse.json --resamples 100 {TABLES} {PLOTS} --plot-format svg",
    "two-models": "compare gt.json pred.json worse.json --slice weather --classes classes.txt "
    "--images images.txt --class-map map.json --resamples 100",
    "rank": "rank gt.json pred.json baseline.json worse.json --resamples 100 --per-class --html out/r.html "
    f"{TABLES} {PLOTS} --plot-format svg",
    "thresholds": f"thresholds gt.json pred.json --target recall=0.5 {TABLES} {PLOTS} --plot-format svg",
    "apply": "thresholds gt.json worse.json --apply thresholds.json --prevalence 0.1 --json -",
    "nms-sweep": "thresholds shapes.json shapes-pred.json --iou-type segm,bbox --protocol coco "
    f"--merge pair=1,2 --nms 0.3,0.6 --area-ranges tiny=0:64 --json out/r.json {PLOTS} --plot-format svg",
    "errors": f"errors gt.json worse.json {TABLES} --class-csv out/c.csv --hard-negatives out/h.txt {PLOTS} "
    "--plot-format svg",
    "browser": "errors set/data.yaml dump --slice groups.csv --title run --html out/r.html --draw out",
    "keypoint-errors": "errors poses.json found-poses.json --sigmas 0.1,0.1 --protocol coco "
    f"--keypoint-csv out/k.csv {TABLES} {PLOTS} --plot-format svg",
    "keypoint-protocols": "eval poses.json found-poses.json --sigmas sigmas.txt --protocol all --json -",
    "lint": f"lint flawed.json pred.json {TABLES}",
    "lint-yolo": "lint set/data.yaml flawed --json -",
    "classify": f"classify scores.csv {TABLES} {PLOTS} --plot-format svg",
    "convert-coco": "convert shapes.json out/r.json --to coco",
    "convert-yolo": "convert shapes-pred.json out/yolo --to yolo --ground-truth shapes.json --iou-type segm",
    "convert-dataset": "convert gt.json out/yolo --to yolo --image-dir set/images/val",
    "convert-voc": "convert gt.csv out/voc --to voc",
    "convert-csv": "convert dump out/r.csv --to csv",
    "classes": "classify labels.csv --json -",
    "yolo": "eval set/data.yaml dump --protocol ultralytics --json -",
    "yolo-json": "eval set ultralytics.json --json -",
    "darknet": "eval set/obj.data dump --json -",
    "labels": "eval bare dump --names set/obj.names --image-sizes sizes.csv --json -",
    "run-directory": "lint set/labels/val runs --json -",
    "html-compare": "compare gt.json pred.json worse.json --resamples 100 --html out/r.html --image-dir set",
    "yolo-segment": "eval polygons contours --image-size 40x20 --json -",
    "yolo-pose": "eval pose/data.yaml pose/run --image-size 40x20 --json -",
    "dota-text": "eval aerial aerial/Task1 --protocol dota --json -",
    "html-shapes": "eval shapes.json shapes-pred.json --iou-type bbox,segm,keypoints,obb "
    "--protocol coco --sigmas 0.1,0.2,0.3 --html out/r.html --image-dir set",
    "voc": "eval voc voc-found --protocol voc07 --json -",
    "voc-results": "eval voc results --protocol voc --json -",
    "cvat": "eval cvat.xml cvat-found.xml --json -",
    "labelme": "eval labelme roboflow.json --json -",
    "ndjson": "eval data.ndjson darknet.json --json -",
    "label-studio": "eval tasks.json metadata.jsonl --json -",
    "visdrone": "eval drone drone-results --protocol visdrone --merge any=car,van --json -",
    "mot": "eval train tracks --frame-offset 1 --json -",
    "kitti": "eval label_2 kitti-results --json -",
    "wider-face": "eval faces.txt face-results --json -",
    "darknet-log": "eval gt.csv darknet.log --json -",
    "kaggle": "eval gt.csv submission.csv --class-map index0 --names set/obj.names --json -",
    "image-tables": "eval gt.csv tables --json -",
    "table": "eval gt.csv pred.csv --class-map map.csv --json -",
    "obb-json": "errors gt.json rotated.json --json -",
    "shards": "eval gt.json.gz first.jsonl second.json --protocol lvis --json -",
    "pdf": f"thresholds gt.json pred.json {PLOTS} --plot-format pdf",
    "plot-options": f"compare gt.json pred.json worse.json --resamples 100 {PLOTS} --plot-format svg "
    "--plot-labels labels.txt --plot-label Precision=Précision --plot-theme dark --plot-by iou,size",
    "groups": "eval gt.json pred.json --intervals --resamples 100 --group-by videos.csv --slice weather "
    "--slice-csv out/s.csv",
    "rle": "errors masks.json masks-pred.json --iou-type segm,boundary --json -",
    "lint-shapes": "lint shapes.json shapes-pred.json --iou-type segm,keypoints,obb --protocol coco "
    "--sigmas 0.1,0.2,0.3 --json -",
    "lint-splits": "lint set/splits.yaml --json -",
    "convert-masks": "convert masks.json out/yolo --to yolo --iou-type segm",
    "convert-poses": "convert shapes.json out/yolo --to yolo --iou-type keypoints",
    "cvat-shapes": "convert cvat-shapes.xml out/r.json --to coco --as labels",
    "voc-splits": "eval VOC results --split val --classes cat --json -",
    "root": "eval elsewhere/data.yaml dump --root set --json -",
    "open-images": "eval boxes.csv boxes-found.csv --protocol open-images --hierarchy hierarchy.json "
    "--image-labels image-labels.csv --json -",
    "crowdhuman": "eval people.odgt people-found.odgt --protocol crowdhuman --image-size 640x480 --json -",
    "createml": "eval createml.json pred.csv.gz --json -",
    "class-scores": "classify class-scores.csv --json -",
    "vpl": "classify --vpl vpl.txt",
    "selection": "eval gt.json pred.json --classes classes.txt --images images.txt "
    "--class-map map.json --json -",
}
FAILING_RUNS = {
    "check",
    "slice-rules",
    "fail-on",
    "lint",
    "lint-yolo",
    "lint-splits",
    "run-directory",
}  # exit status 1


def sample_cases(items, count):
    items = list(items)
    return items if THOROUGH or len(items) <= count else random.Random(1).sample(items, count)


def make_record(row):
    image, category, x, y, right, bottom, *score = row
    box = {"image_id": list(files.SIZES).index(image) + 1, "category_id": category + 1}
    return box | {"bbox": [x + 0.25, y, right - x, bottom - y]} | ({"score": score[0]} if score else {})


def make_ground_truth(names=files.NAMES):
    return {
        "images": [
            {"id": i, "file_name": f"{name}.jpg", "width": w, "height": h, "weather": ["sun", "fog"][i % 2]}
            | {"neg_category_ids": [], "not_exhaustive_category_ids": []}
            for i, (name, (w, h)) in enumerate(files.SIZES.items(), 1)
        ],
        "categories": [{"id": i, "name": name, "frequency": "f"} for i, name in enumerate(names, 1)],
        "annotations": [make_record(row) | {"id": i} for i, row in enumerate(files.OBJECTS)],
    }


def write_coco(write):
    ground_truth, results = make_ground_truth(), [make_record(row) for row in files.PREDICTIONS]
    write("gt.json", ground_truth)
    write("gt.json.gz", gzip.compress(json.dumps(ground_truth).encode()))
    write("pred.json", results)
    write("worse.json", [*results[1:], results[0] | {"category_id": 2}])
    write("first.jsonl", "".join(json.dumps(result) + "\n" for result in results[:2]))
    write("second.json", results[2:])
    write("rotated.json", [*results[1:], results[0] | {"bbox": None, "obb": [40, 30, 40, 30, 0.3]}])
    write("ultralytics.json", files.make_results())
    poses = [
        record | {"keypoints": [*record["bbox"][:2], 2, 30, 30, 2]} for record in ground_truth["annotations"]
    ]
    write("sigmas.txt", "0.1\n0.1\n")
    write("poses.json", ground_truth | {"annotations": poses})
    write("found-poses.json", [record | {"score": 0.5} for record in poses[1:]])
    first = ground_truth["annotations"][0]
    invalid_annotations = [
        first,
        first | {"bbox": [1, 2, 3]},
        first | {"bbox": [900, 0, 5, 5]},
        first | {"image_id": 9},
    ]
    write("flawed.json", ground_truth | {"annotations": ground_truth["annotations"] + invalid_annotations})


def add_shapes(record):
    """Adds a triangle, its vertices as keypoints, and a rotated box."""
    x, y, w, h = record["bbox"]
    return record | {
        "segmentation": [[x, y, x + w, y, x, y + h]],
        "keypoints": [x, y, 2, x + w, y, 2, x, y + h, 1],
        "obb": [x + w / 2, y + h / 2, w, h, 0.5],
    }


def write_shapes(write):
    ground_truth = make_ground_truth()
    for category in ground_truth["categories"]:
        category |= {"keypoints": ["corner", "right", "bottom"], "skeleton": [[1, 2], [1, 3]]}
    write("shapes.json", ground_truth | {"annotations": list(map(add_shapes, ground_truth["annotations"]))})
    write("shapes-pred.json", [add_shapes(make_record(row)) for row in files.PREDICTIONS[1:]])


def write_yolo(write):
    files.write_yolo(write)
    files.write_text(write, "bare", files.OBJECTS)
    files.write_text(write, "dump", files.PREDICTIONS)
    files.write_text(write, "runs/labels", files.PREDICTIONS)
    write("flawed/a.txt", "0 0.2 0.3 0.2 0.4 0.5\n0 0.5\n")
    write("set/data.yaml", "val: images/val\nnames:\n  0: cat\n  1: yield sign\n")
    write("set/obj.names", "\n".join(files.NAMES))
    write("set/obj.data", "classes = 2\nvalid = val.txt\nnames = obj.names\n")
    write("set/val.txt", "".join(f"images/val/{name}.jpg\n" for name in files.SIZES))
    write(
        "sizes.csv", "image,width,height\n" + "".join(f"{n},{w},{h}\n" for n, (w, h) in files.SIZES.items())
    )


def write_text_shapes(write):
    write("polygons/a.txt", "0 .1 .1 .9 .1 .5 .9\n")
    write("contours/a.txt", "0 .1 .1 .85 .1 .5 .85 .9\n0 .1 .1 .9 .1 .5 .9 .5\n")
    skeleton = "kpt_shape: [2, 2]\nflip_idx: [1, 0]\nkpt_oks_sigmas: [.1, .1]\nkpt_names: [left, right]"
    write("pose/data.yaml", f"val: labels\nnc: 1\n{skeleton}\n")
    write("pose/labels/a.txt", "0 .5 .5 .4 .4 .4 .4 .6 .6\n")
    write("pose/run/labels/a.txt", "0 .5 .5 .4 .4 .4 .4 .6 .55 .9\n")
    write("pose/run/args.yaml", "task: pose\n")
    write("aerial/labelTxt/a.txt", "gsd:null\n5 1 9 5 5 9 1 5 plane 0\n")
    write("aerial/Task1/Task1_plane.txt", "a 0.9 5 1 9 5 5 9 1 4\n")


def write_benchmark_text(write):
    write("drone/a.txt", "10,10,20,20,1,4,0,0\n50,50,40,40,0,0,0,0\n")
    write("drone-results/a.txt", '1,1,5,5,0.9,11,-1,-1\n"10";"10";"20";"20";"0,8";"4";"-1";"-1"\n')
    write("train/s/seqinfo.ini", "[Sequence]\nseqLength=3\nimWidth=100\nimHeight=100\n")
    write("train/s/gt/gt.txt", "1,1,10,10,20,40,1,1,1\n2,1,12,10,20,40,1,1,1\n")
    write("tracks/s.txt", "0,1,10,10,20,40,0.9,-1,-1,-1\n1,1,12,10,20,40,0.8,-1,-1,-1\n")
    row = "{} 0 0 0 {} 10 90 50 1 1 1 0 0 0 0"
    write("label_2/a.txt", "\n".join(map(row.format, ("Car", "Van", "DontCare"), (10, 40, 70))))
    write("kitti-results/a.txt", row.format("Car", 10) + " 0.9\n")
    write("faces.txt", "0--Parade/a.jpg\n1\n10 10 40 50 0 0 0 0 0 0\n")
    write("face-results/a.txt", "a\n1\n10 10 40 50 0.9\n")
    write(
        "darknet.log",
        "a.jpg: Predicted in 9.1 milli-seconds.\ncat: 90%\t(left_x: 20 top_y: 10 width: 40 height: 40)\n",
    )
    write("submission.csv", "image_id,PredictionString\na,0 0.9 20 10 60 50\nb,1 0.7 240 40 360 160\n")
    write("tables/a.csv", "class,xmin,ymin,xmax,ymax,score\ncat,20,10,60,50,0.9\n")
    write("tables/b.csv", "class,xmin,ymin,xmax,ymax,score\n")


def write_masks(write):
    """A 5-pixel-wide column, as a list of run lengths and as COCO's compressed string."""
    ground_truth, mask = make_ground_truth(), {"image_id": 1, "category_id": 1, "bbox": [1, 0, 5, 10]}
    ground_truth["images"] = [{"id": 1, "file_name": "a.jpg", "width": 10, "height": 10}]
    runs, string = ({"size": [10, 10], "counts": counts} for counts in ([10, 50, 40], ":b1X1"))
    write("masks.json", ground_truth | {"annotations": [mask | {"id": 1, "segmentation": runs}]})
    write("masks-pred.json", [mask | {"segmentation": string, "score": 0.5}])
    shutil.copy(Path(__file__).parents[1] / "fuzz/seeds/cvat/groups.xml", write("cvat-shapes.xml", ""))


def write_benchmark_supplements(write):
    header = "ImageID,LabelName,XMin,XMax,YMin,YMax"
    write("boxes.csv", f"{header},IsGroupOf\na,cat,0,0.5,0,0.5,0\nb,cat,0,1,0,1,1\n")
    write("boxes-found.csv", f"{header},Score\na,cat,0,0.5,0,0.4,0.9\nb,pet,0,0.5,0,0.5,0.5\n")
    write("image-labels.csv", "ImageID,LabelName,Confidence\na,pet,1\nb,cat,1\n")
    write("hierarchy.json", {"Subcategory": [{"LabelName": "pet", "Subcategory": [{"LabelName": "cat"}]}]})
    people = [{"tag": "person", "fbox": [1, 1, 8, 8]}, {"tag": "mask", "fbox": [9, 9, 8, 8]}]
    write("people.odgt", {"ID": "a", "gtboxes": people})
    write("people-found.odgt", {"ID": "a", "dtboxes": [{"tag": 1, "box": [1, 1, 8, 8], "score": 0.9}]})


def write_splits(write):
    write("set/splits.yaml", "train: val.txt\nval: images/val\nnames: [cat, yield sign]\n")
    write("elsewhere/data.yaml", "val: images/val\nnames: [cat, yield sign]\n")
    files.write_voc(write, "VOC/Annotations", files.OBJECTS)
    write("VOC/ImageSets/Main/val.txt", "a\nb\n")
    write("VOC/ImageSets/Main/train.txt", "empty\n")


def write_inputs(write):
    """Writes every input except baseline.json and thresholds.json, which the command generates."""
    write_coco(write)
    write_shapes(write)
    write_yolo(write)
    write_text_shapes(write)
    write_benchmark_text(write)
    write_benchmark_supplements(write)
    write_masks(write)
    write_splits(write)
    files.write_voc(write, "voc", files.OBJECTS)
    files.write_voc(write, "voc-found", files.PREDICTIONS)
    write("results/comp4_det_test_cat.txt", "a 0.5 20 10 60 50\nb 0.7 240 40 360 160\n")
    write("cvat.xml", files.format_cvat_xml(files.OBJECTS))
    write("cvat-found.xml", files.format_cvat_xml(files.PREDICTIONS))
    records.write_directory(write, "labelme", records.make_labelme(files.OBJECTS))
    write("roboflow.json", records.make_roboflow(files.PREDICTIONS))
    write("data.ndjson", records.format_lines(records.make_ndjson(files.OBJECTS)))
    write("darknet.json", records.make_darknet(files.PREDICTIONS))
    write("tasks.json", records.make_label_studio(files.OBJECTS))
    write("metadata.jsonl", records.format_lines(records.make_hugging_face(files.PREDICTIONS)))
    write("createml.json", records.make_createml(files.OBJECTS))
    write("pred.csv.gz", gzip.compress(files.format_table(files.PREDICTIONS).encode()))
    write("labels.txt", "Recall=Rappel\n{1} classes at {2}.=À {2} : {1} classes.\n")
    write("class-scores.csv", "truth,cat,dog,owl\ncat,0.8,0.1,0.1\ndog,0.5,0.3,0.2\nowl,0.1,0.2,0.7\n")
    write("vpl.txt", "3\n1 1\n0 1\n0 0\n")
    write("gt.csv", files.format_table(files.OBJECTS))
    write("pred.csv", files.format_table(files.PREDICTIONS))
    write("map.csv", "predicted,true\ncat,cat\nyield sign,cat\n")
    write("map.json", {"1": "cat", "2": 2})
    write("classes.txt", "cat\nyield sign\n")
    write("images.txt", "a.jpg\nempty.jpg\n")
    write("groups.csv", "image,group\na.jpg,day\nb.jpg,night\n")
    write("videos.csv", "image,group\na.jpg,first\nb.jpg,second\nempty.jpg,second\n")
    write("rules.json", {"max_drop": 0.015, "class_min": {"recall": 0.75}, "min_objects": 1})
    write("scores.csv", "truth,score\n1,0.9\n0,0.65\n1,0.6\n0,0.1\n")
    write("labels.csv", "truth,predicted\ncat,cat\ndog,cat\nowl,owl\nOwl,dog\n")
