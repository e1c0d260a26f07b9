"""The Polars worker. It answers the requests of worker.go, one JSON object a line.

Text columns whose values repeat are loaded as Categorical, which is Polars at its fastest.
"""
import json
import sys
import time

import polars as pl

table = pl.DataFrame()


def load(path):
    global table
    table = pl.read_parquet(path)
    repeating = [s.name for s in table if s.dtype == pl.String and s.approx_n_unique() < len(s) / 2]
    table = table.with_columns(pl.col(repeating).cast(pl.Categorical)).rechunk()


def summarize(frame):
    return frame.select(n=pl.col("v").count(), s=pl.col("v").cast(pl.Float64).sum()).collect().row(0)


def run(query):
    start = time.perf_counter()
    frame = eval(query["Polars"], {"pl": pl, "c": pl.col, "t": table.lazy()})
    if path := query["Output"]:
        extension = path.rsplit(".", 1)[1]
        getattr(frame, "sink_" + extension)(path)
        seconds = time.perf_counter() - start
        count, total = summarize(getattr(pl, "scan_" + extension)(path))
    else:
        count, total = summarize(frame)
        seconds = time.perf_counter() - start
    return {"Seconds": seconds, "Count": count, "Sum": total}


for line in sys.stdin:
    request = json.loads(line)
    try:
        if request["Action"] == "load":
            load(request["File"])
        reply = run(request["Query"]) if request["Action"] == "run" else {}
    except Exception as error:
        reply = {"Error": f"{type(error).__name__}: {error}"}
    print(json.dumps(reply), flush=True)
