"""Answers each line of standard input, a request in JSON, with one line about an Iceberg table."""
import datetime
import json
import sys

import pyarrow
from pyiceberg.catalog import load_catalog

catalogs = {}


def text(value):
    if isinstance(value, bytes):
        return value.hex()
    return value.isoformat() if isinstance(value, (datetime.date, datetime.time)) else str(value)


def rows(table):
    return table.scan().to_arrow().to_pylist()


def polars_rows(table):
    import polars

    return polars.scan_iceberg(table).collect().to_dicts()


def columns(table):
    return [f"{field.name}: {field.field_type}" for field in table.schema().fields]


def data_files(table):
    return [task.file for task in table.scan().plan_files()]


def delete_files(table):
    return list({file.file_path: file for task in table.scan().plan_files() for file in task.delete_files}.values())


def referenced_files(table):
    """Every file that the table's metadata leads to."""
    found = {table.metadata_location, *(entry.metadata_file for entry in table.metadata.metadata_log)}
    for snapshot in table.snapshots():
        found.add(snapshot.manifest_list)
        for manifest in snapshot.manifests(table.io):
            found.add(manifest.manifest_path)
            found.update(entry.data_file.file_path for entry in manifest.fetch_manifest_entry(table.io, False))
    return sorted(found)


def arrow(table, values):
    return pyarrow.Table.from_pylist(values, schema=table.schema().as_arrow())


for line in sys.stdin:
    request = json.loads(line)
    try:
        key = json.dumps(request["catalog"])
        if key not in catalogs:
            catalogs[key] = load_catalog("headrace", **request["catalog"])
        catalog = catalogs[key]
        table = catalog.load_table(tuple(request["table"])) if request["table"] else None
        answer = {"value": eval(request["expression"])}
    except BaseException as failure:
        answer = {"failure": repr(failure)}
    print(json.dumps(answer, default=text, ensure_ascii=False, separators=(",", ":")), flush=True)
