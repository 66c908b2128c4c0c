"""The table of ranks in `skein report`, from a Parquet data set.

spark-submit cross_rank.py DATA_SET

It prints CSV. Ranks leave a collective together, so the one that was in it for the
shortest time came last, and the others waited for as long as theirs was longer.
"""

import sys

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as fn


def collective_calls(spark: SparkSession, folder: str) -> DataFrame:
    """Each rank's calls, numbered in order for each name."""
    columns = ["rank", "collective", "start_ns", "dur_ns"]
    zones = spark.read.parquet(f"{folder}/zones").where("unfinished = 0")
    kernels = spark.read.parquet(f"{folder}/gpu_ops")
    calls = zones.select(columns).union(kernels.select(columns))
    order = Window.partitionBy("rank", "collective").orderBy("start_ns")
    return calls.where("collective is not null").withColumn(
        "number", fn.row_number().over(order)
    )


def matchable(calls: DataFrame) -> DataFrame:
    """Those whose name several ranks have, and all of them equally often."""
    names = (
        calls.groupBy("collective", "rank")
        .agg(fn.count("*").alias("calls"))
        .groupBy("collective")
        .agg(((fn.min("calls") == fn.max("calls")) & (fn.count("*") > 1)).alias("fits"))
        .where("fits")
    )
    return calls.join(names, "collective", "left_semi")


def by_rank(calls: DataFrame) -> DataFrame:
    together = Window.partitionBy("collective", "number")
    is_last = fn.row_number().over(together.orderBy("dur_ns", "rank")) == 1
    waits = calls.withColumn("wait", fn.col("dur_ns") - fn.min("dur_ns").over(together))
    marked = waits.withColumns(
        {"last": is_last.cast("long"), "all_waits": fn.sum("wait").over(together)}
    )
    return (
        marked.groupBy("rank")
        .agg(
            fn.count("*").alias("collectives"),
            fn.sum("dur_ns").alias("in_collectives_ns"),
            fn.sum("wait").alias("waited_ns"),
            fn.sum("last").alias("times_last"),
            fn.sum(fn.col("last") * fn.col("all_waits")).alias("caused_ns"),
        )
        .orderBy("rank")
    )


def main(folder: str) -> None:
    spark = SparkSession.builder.appName("skein cross-rank report").getOrCreate()
    ranks = by_rank(matchable(collective_calls(spark, folder)))
    print(",".join(ranks.columns))
    for row in ranks.collect():
        print(",".join(str(cell) for cell in row))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
