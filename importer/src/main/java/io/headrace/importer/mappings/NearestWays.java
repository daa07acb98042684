package io.headrace.importer.mappings;

import io.headrace.engine.Names;
import io.headrace.importer.draft.Draft;
import io.headrace.importer.export.ExportedStage;
import java.util.List;
import java.util.stream.Collectors;

/** What to use in place of the stages that the importer does not translate. */
final class NearestWays {
    private record Way(String classNames, String advice) {}

    /** The first match counts. */
    private static final List<Way> WAYS = List.of(
            new Way(
                    ".*(DOrigin|DTransform|DDestination)|SCDProcessor",
                    "It belongs to StreamSets Transformer, which runs on Spark. Land the data with the iceberg target, and process it there."),
            new Way(
                    "(Snowflake|Databricks|BigQuery|AzureDataWarehouse|AzureSynapse|Kudu).*Target",
                    "Write to Iceberg tables with the iceberg target, and read those from the warehouse."),
            new Way("Snowflake.*Source", "Write a snowflake-bulk source by hand."),
            new Way("Couchbase.*Processor", "Write a lookup stage with 'couchbase' by hand."),
            new Way("Hive.*", "The iceberg target creates tables and follows schema drift by itself."),
            new Way("(Hdfs|ClusterHdfs|MapRFS).*Source", "Mount the file system, and use the directory source."),
            new Way(
                    "(Hdfs|MapRFS).*Target",
                    "Mount the file system and use the files target, or use the s3 or azure-blob target."),
            new Way("(DataLake|AzureBlob).*", "Use azure-blob, which logs in with a connection string."),
            new Way("(Oracle|SQLServer|MongoDB).*Source", "Write a debezium source by hand."),
            new Way("Force.*Source", "Write a salesforce-query or salesforce-cdc source by hand."),
            new Way("Force.*", "Call Salesforce's REST API with http-client."),
            new Way("Mqtt.*Source", "Write an mqtt source by hand."),
            new Way("Sqs.*", "Write an sqs source by hand."),
            new Way("Kinesis.*Source", "Write a kinesis source by hand."),
            new Way("Rabbit.*Source", "Write a rabbitmq source by hand."),
            new Way("Pulsar.*Source", "Write a pulsar source by hand."),
            new Way("PubSub.*", "Write a pubsub source or target by hand."),
            new Way("Jms.*Target", "Write a jms target by hand."),
            new Way("RemoteDownload.*", "Write an sftp or ftp source by hand."),
            new Way("(TCP|UDP|MultithreadedUDP).*Source", "Write a tcp or syslog source by hand."),
            new Way("Aggregation.*", "Write an aggregate stage by hand."),
            new Way(
                    "(Postgres|Jdbc)Metadata.*",
                    "Write a postgres-metadata stage by hand, or give the jdbc target 'drift: true'."),
            new Way("FieldValueReplacer.*", "Write a map stage by hand."),
            new Way(".*Lookup.*", "Use the lookup stage with a stream, a file or a database."),
            new Way(
                    "(TensorFlow|MLeap|DatabricksML|PMML).*",
                    "Serve the model over HTTP, and call it with the http-client stage."),
            new Way(".*(Source|Origin)", "Use a script source, or send the records to an http source."),
            new Way(".*(Target|Executor)", "Use the http-client target or a script stage, or write a plugin."),
            new Way(".*", "Use a script stage, or write a plugin."));

    private NearestWays() {}

    /** Keeps the stage's place in the graph. None of its settings is printed, since any could be a credential. */
    static void standIn(Draft draft) {
        ExportedStage stage = draft.stage();
        if (stage.inputLanes().isEmpty() && !stage.outputLanes().isEmpty()) {
            draft.addSource(null);
        } else if (stage.outputLanes().isEmpty()) {
            draft.addTarget(null);
        } else {
            draft.addStage(null);
        }
        String advice = WAYS.stream()
                .filter(way -> stage.className().matches(way.classNames()))
                .findFirst()
                .orElse(WAYS.get(WAYS.size() - 1))
                .advice();
        draft.undecided("The stage " + Names.quote(stage.className()) + " was not carried over. " + advice);
        if (stage.outputLanes().size() > 1) {
            draft.undecided("Later steps expect the lanes "
                    + stage.outputLanes().stream().map(draft::lane).collect(Collectors.joining(", "))
                    + ". Make them with a route stage.");
        }
    }
}
