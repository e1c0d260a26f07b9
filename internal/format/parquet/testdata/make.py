"""Writes the sample files of this folder, and checks that other programs read winsql's.

    python make.py              write the samples
    python make.py FILE         compare FILE, winsql's copy of pyarrow.parquet, with the original

It needs duckdb, pyarrow and pyspark.
"""
import datetime as dt
import glob
import os
import shutil
import sys
import tempfile
import uuid
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

HERE = os.path.dirname(os.path.abspath(__file__))
MOMENTS = [dt.datetime(2025, 3, 19, 9, 30, 0, 123456), None, dt.datetime(1969, 12, 31, 23, 59, 59, 500000)]

COMMON = pa.table({
    "flag": pa.array([True, None, False]),
    "tiny": pa.array([-128, None, 127], pa.int8()),
    "small": pa.array([-32768, None, 5], pa.int16()),
    "int": pa.array([-2147483648, None, 7], pa.int32()),
    "big": pa.array([9223372036854775807, None, -1]),
    "double": pa.array([0.1, None, float("-inf")]),
    "short": pa.array([Decimal("-1.25"), None, Decimal("999.99")], pa.decimal128(5, 2)),
    "long": pa.array([Decimal("-123456789012.345"), None, Decimal(0)], pa.decimal128(18, 3)),
    "wide": pa.array([Decimal("-12345678901234567890.1234"), None, Decimal("0.0001")], pa.decimal128(30, 4)),
    "text": pa.array(["Café", None, ""]),
    "bytes": pa.array([b"ab", None, b""]),
    "day": pa.array([dt.date(2025, 3, 19), None, dt.date(1900, 1, 1)]),
    "moment": pa.array(MOMENTS, pa.timestamp("us")),
    "list": pa.array([[1, None, 3], None, []]),
    "struct": pa.array([{"z": 1, "a": ["x"]}, None, {"z": None, "a": None}],
                       pa.struct([("z", pa.int64()), ("a", pa.list_(pa.string()))])),
    "deep": pa.array([[[{"v": 1}, None], [], None], None, [[{"v": None}]]]),
    "map": pa.array([[("k", 1), ("l", None)], None, []], pa.map_(pa.string(), pa.int64())),
})


def spark_session():
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    return (SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
            .config("spark.sql.session.timeZone", "UTC").getOrCreate())


def save(frame, name):
    with tempfile.TemporaryDirectory() as folder:
        frame.coalesce(1).write.mode("overwrite").parquet(folder + "/out")
        shutil.copy(glob.glob(folder + "/out/*.parquet")[0], name)


def write():
    def arrow(table, name, **options):
        pq.write_table(table, name + ".parquet", store_schema=False, **options)

    arrow(COMMON, "pyarrow")
    arrow(COMMON, "pyarrow_gzip", compression="gzip", use_dictionary=False, write_page_checksum=True)
    arrow(COMMON, "pyarrow_v2", compression="zstd", data_page_version="2.0", row_group_size=2)
    arrow(COMMON, "pyarrow_delta", compression="lz4", use_dictionary=False, column_encoding={
        "int": "DELTA_BINARY_PACKED", "big": "DELTA_BINARY_PACKED", "double": "BYTE_STREAM_SPLIT",
        "text": "DELTA_BYTE_ARRAY", "bytes": "DELTA_LENGTH_BYTE_ARRAY", "wide": "DELTA_BYTE_ARRAY", "flag": "RLE"})
    arrow(pa.table({
        "millis": pa.array([1500, -1], pa.timestamp("ms", "UTC")),
        "nanos": pa.array([1500, -1], pa.timestamp("ns")),
        "u8": pa.array([255, 0], pa.uint8()),
        "u32": pa.array([2**32 - 1, 0], pa.uint32()),
        "u64": pa.array([2**64 - 1, 0], pa.uint64()),
        "float": pa.array([1.5, None], pa.float32()),
        "time": pa.array([dt.time(9, 30, 0, 250000), None]),
        "id": pa.array([uuid.UUID(int=0xABC << 112).bytes, None], pa.uuid()),
        "nothing": pa.nulls(2),
    }), "pyarrow_other", compression="brotli")
    rows = range(1000)
    arrow(pa.table({
        "n": pa.array(rows, pa.int64()),
        "key": [f"k{i % 300:03}" if i % 7 else None for i in rows],
        "list": [[i] * (i % 4) for i in rows],
    }), "pyarrow_pages", row_group_size=400, data_page_size=128, write_batch_size=32, dictionary_pagesize_limit=512)

    duckdb.sql("COPY COMMON TO 'duckdb.parquet'")
    duckdb.sql("COPY COMMON TO 'duckdb_v2.parquet' (PARQUET_VERSION v2, COMPRESSION zstd)")

    spark = spark_session()
    frame = spark.read.parquet("pyarrow.parquet")
    frame = frame.withColumn("moment", frame.moment.cast("timestamp"))  # stored as INT96
    save(frame, "spark.parquet")
    save(spark.sql("SELECT INTERVAL '1-2' YEAR TO MONTH AS m, array(INTERVAL '90' MINUTE) AS d"), "spark_intervals.parquet")
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", "true")
    spark.conf.set("spark.sql.parquet.compression.codec", "lz4")
    save(frame, "spark_legacy.parquet")
    save(spark.sql("SELECT array(1, 2) AS a, array(named_struct('v', 1)) AS b"), "spark_two_levels.parquet")
    spark.stop()


def compare(copy):
    # winsql has no MAP, so its copy has an array of structs there.
    assert pq.read_table(copy).drop("map").to_pylist() == COMMON.drop("map").to_pylist(), "pyarrow"
    query = "SELECT * EXCLUDE (map) FROM read_parquet(?)"
    assert duckdb.execute(query, [copy]).fetchall() == duckdb.execute(query, ["pyarrow.parquet"]).fetchall(), "DuckDB"
    spark = spark_session()
    assert spark.read.parquet(copy).drop("map").collect() == spark.read.parquet("pyarrow.parquet").drop("map").collect(), "Spark"
    spark.stop()


if __name__ == "__main__":
    copies = [os.path.abspath(path) for path in sys.argv[1:]]
    os.chdir(HERE)
    compare(copies[0]) if copies else write()
