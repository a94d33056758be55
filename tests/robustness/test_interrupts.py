"""A signal during a write leaves only complete files."""

import signal

import pytest

from support.cli_cases import RUNS, sample_cases

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.posix_only("signals"), pytest.mark.usefixtures("inputs")]


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("name", [name for name, args in RUNS.items() if " out" in args])
def test_a_signal_leaves_no_partial_or_temporary_file(run, name, signal_number):
    args = RUNS[name] + " --threads 4"
    expected = run(args)
    is_directory = " out/yolo " in args or " out/voc " in args  # written whole
    for fault_index in sample_cases(range(1 if is_directory else len(expected.files)), 2):
        result = run(
            args,
            "signal",
            fault_index,
            {"FAULT_SIGNAL": str(int(signal_number))},
            preexec_fn=lambda: signal.signal(
                signal_number, signal.SIG_DFL
            ),  # background jobs ignore some signals
        )
        assert result.status == -signal_number
        assert len(result.files) == (len(expected.files) if is_directory else fault_index + 1)
        assert result.files.items() <= expected.files.items()
