"""Settings for every Spark that tests start: on loopback only, and cheap for many small queries."""

JAVA_OPTIONS = [
    "-Djava.net.preferIPv4Stack=true",
    # Short queries are over before the optimising compiler would pay for itself.
    "-XX:TieredStopAtLevel=1",
    # That flag alone shrinks the room for compiled code to 48 MB, which Spark fills within a few trees.
    "-XX:ReservedCodeCacheSize=512m",
    "-XX:+UseSerialGC",
    "-Xmn400m",
]
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.driver.extraJavaOptions": " ".join(JAVA_OPTIONS),
    "spark.executor.extraJavaOptions": " ".join(JAVA_OPTIONS),
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.codegen.cache.maxEntries": "2000",
    # Spark describes each query for its web page, even where there is none.
    "spark.ui.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.ui.retainedExecutions": "10",
    "spark.ui.retainedJobs": "10",
    "spark.ui.retainedStages": "10",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}
