# shellcheck shell=bash
# Every subcommand on the example data, for comparing one build of the command with another.

# run_jobs DIRECTORY COMMAND...: fills DIRECTORY/out. The command must take its paths as relative to DIRECTORY.
run_jobs() {
    local directory=$1 name arguments subcommand
    shift
    local pair='data/ground_truth.json data/predictions.json' new='data/ground_truth.json data/predictions_new.json'
    local jobs="eval eval $pair --plots out/eval --csv out/eval.csv --html out/eval.html
protocols eval $pair --protocol all
intervals eval $pair --intervals --slice weather --plots out/intervals --plot-format svg
compare compare $pair data/predictions_new.json --plots out/compare --html out/compare.html
rank rank $pair data/predictions_new.json --per-class --plots out/rank --html out/rank.html
thresholds thresholds $pair --target precision=0.9 --prevalence 0.001 --plots out/thresholds
check check $new --baseline-predictions data/predictions.json --max-drop 0 --significant --junit out/check.xml
errors errors $new --plots out/errors --csv out/errors.csv
masks eval data/masks/ground_truth.json data/masks/predictions.json --plots out/masks --html out/masks.html
keypoints errors data/keypoints/ground_truth.json data/keypoints/predictions.json --plots out/keypoints
rotated compare data/rotated/ground_truth.json data/rotated/predictions.json data/rotated/predictions_new.json --html out/rotated.html
pdf eval $pair --plots out/pdf --plot-format pdf --plot-by iou,size --plot-legend inside --latex out/pdf.tex
lint lint $pair
yolo convert data/ground_truth.json out/yolo --to yolo
voc convert data/ground_truth.json out/voc --to voc --images 1,2
draw errors $pair --images 1,2 --image-dir data/images --draw out/draw
thumbnails errors $pair --images 1,2,4 --image-dir data/images --html out/thumbnails.html
classify classify data/classifier.csv --prevalence 0.002 --plots out/classify"

    rm -rf "$directory/out" "$directory/data"
    mkdir -p "$directory/out"
    # shellcheck disable=SC2154 # from prepare.sh
    cp -r "$root/data" "$directory"
    # The example has no images, so a plot serves as a PNG, and an output of the draw job as a JPEG.
    install -D -m 644 "$root/plots/BoxPR_curve.png" "$directory/data/images/suburb/0001.png"
    (
        cd "$directory" || exit
        for subcommand in $("$@" --help | sed -n 's/^  boxeval \([a-z]*\) .*/\1/p'); do
            grep -q "^[a-z]* $subcommand " <<<"$jobs" || fail "Add a job for $subcommand to tools/package/jobs.sh."
        done
        while read -r name arguments; do
            [[ $name != thumbnails ]] || cp out/draw/suburb_0001_errors.jpg data/images/suburb/0002.jpg
            [[ $arguments == convert* ]] || arguments+=" --json out/$name.json"
            # shellcheck disable=SC2086 # a list of words
            "$@" $arguments </dev/null >"out/$name.txt" 2>&1 ||
                fail "$(<"out/$name.txt")" "Failed: $* $arguments"
        done <<<"$jobs"
    )
}

# expect_same DIRECTORY DIRECTORY
expect_same() {
    diff --recursive --brief "$1" "$2" >&2 || fail "The results in $2 differ from those in $1."
    log_message "$(find "$2" -type f | wc -l) files are the same bytes: $(find "$2" -type f | sed 's/.*\.//' | sort | uniq -c | xargs)"
}
