import json


def make_writer(directory):
    def write_file(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file
