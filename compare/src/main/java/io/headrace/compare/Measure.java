package io.headrace.compare;

import static io.headrace.compare.Contenders.HEADRACE;
import static io.headrace.compare.Contenders.HEADRACE_BULK;
import static io.headrace.compare.Contenders.HEADRACE_TCP;
import static io.headrace.compare.Contenders.KAFKA;
import static io.headrace.compare.Contenders.REDIS;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is measured, and the targets that Headrace has for it. */
enum Measure {
    BATCHES(
            "500-record requests, 8 connections",
            "records/s",
            over(HEADRACE, REDIS, 2),
            over(HEADRACE, KAFKA, 1.2),
            over(HEADRACE, Contenders.KAFKA_DEFAULT, 1.1),
            over(HEADRACE, Contenders.DISK, 0.65),
            over(HEADRACE_BULK, HEADRACE, 0.85)),
    CONSOLE("500-record requests beside a console", "records/s", over(Trials.WATCHED, HEADRACE, 0.95)),
    SINGLES("Single records, 64 connections", "records/s", over(HEADRACE, REDIS, 1.25), over(HEADRACE_TCP, REDIS, 1.1)),
    REPLAY("Replay of values to a client", "records/s", over(HEADRACE, REDIS, 4), over(HEADRACE, KAFKA, 1)),
    FLOW("Ingest, transform, route, deliver", "records/s", over(HEADRACE, KAFKA, 8)),
    SHIP("Delivery to Kafka in transactions", "records/s", over(HEADRACE, ShipTrial.PRODUCER, 0.8)),
    CLUSTER(
            "Cluster flow from topic to topic, exactly once",
            "records/s",
            over(HEADRACE, ClusterTrial.HAND_WRITTEN, 1)),
    LOGS("Follow an access log, parse it, write JSON", "lines/s", over(HEADRACE, SyslogNg.NAME, 2)),
    LOGS_CPU("Processor time for the access log", "ns/line"),
    REPLICA_LOAD("Load of pgbench's tables into a replica", "rows/s", over(HEADRACE, NativeReplicator.DUMP, 0.7)),
    REPLICA_BACKLOG(
            "Backlog applied to a replica; logical replication has its default synchronous_commit=off",
            "transactions/s",
            over(HEADRACE, NativeReplicator.SUBSCRIPTION, 1)),
    MEDIAN("One connection, median latency", "µs", under(REDIS, 1.25), under(Contenders.DISK, 1.4)),
    SINGLES_TAIL("p99.9 at half of Redis's peak, single records", "µs", under(REDIS, 1), under(KAFKA, 1)),
    BATCHES_TAIL("p99.9 at half of Redis's peak, 500-record requests", "µs", under(REDIS, 1), under(KAFKA, 1)),
    START("Start to ready", "ms", under(null, 1000)),
    RESIDENT("Idle, resident", "MiB", under(null, 150)),
    IDLE_CPU("Idle, processor", "% of a core", under(null, 1)),
    SPREAD_CPU("Processor time for records spread over the flows", "ns/record", manyUnderOne(1.5)),
    UNREAD_CPU("Processor time for records that no flow reads", "ns/record", manyUnderOne(1.3)),
    IDLE_FLOWS_THREADS("Idle flows, threads", "threads", under(null, 60)),
    IDLE_FLOWS_RESIDENT("Idle flows, resident", "MB", under(null, 400)),
    IDLE_FLOWS_CPU("Idle flows, processor", "% of a core", under(null, 1)),
    WARM_UP("Time under load until 90% of full speed", "s", under(null, 3)),
    ROLL("Worst latency across segment rolls", "times the median", under(null, 10)),
    JOURNAL_LOGS("Disk for web logs", "times the input", under(null, 0.2)),
    JOURNAL_REQUESTS("Disk for single 100-byte requests", "times the bodies", under(null, 0.6)),
    JOURNAL_INGEST(
            "500-record requests beside a rewrite",
            "records/s",
            over(RewritingTrial.REWRITING, RewritingTrial.AT_REST, 0.9)),
    JOURNAL_BATCHES_TAIL("p99 beside a rewrite, 500-record requests at half the peak", "µs", rewritingUnderRest(1.2)),
    JOURNAL_SINGLES_TAIL("p99 beside a rewrite, 2,000 single records a second", "µs", rewritingUnderRest(1.2)),
    JOURNAL_REPLAY(
            "Replay of rewritten history",
            "records/s",
            over(HEADRACE, HistoryTrial.UNCOMPRESSED, 0.7),
            over(HEADRACE, KafkaHistory.ZSTD, 1),
            over(HEADRACE, KAFKA, 1)),
    JOURNAL_REPLAY_DISK("Disk for the replayed history", "times the bodies"),
    JOURNAL_RARE_STREAM(
            "Reading a 100-record stream", "ms", new Goal(RareStreamTrial.LARGE, RareStreamTrial.SMALL, 1.5, false)),
    JOURNAL_ERRORS("Disk for records that fail in a stage", "MiB"),
    STATE_DEDUPE("Deduplicate, exactly once", "records/s", over(HEADRACE, StreamsStateContender.NAME, 3)),
    STATE_COUNT("Count by key and minute, exactly once", "records/s", over(HEADRACE, StreamsStateContender.NAME, 3)),
    STATE_JOIN("Join to a table, exactly once", "records/s", over(HEADRACE, StreamsStateContender.NAME, 3)),
    STATE_KEYS("Deduplicate against stored keys", "records/s", over(StateTrials.MANY_KEYS, StateTrials.FEW_KEYS, 0.5)),
    STATE_RESIDENT("Resident memory with those keys, mapped files included", "MiB"),
    STATE_RESTART("From kill -9 to the next record delivered", "s"),
    STATE_STORES("Embedded stores: read and write a new key", "keys/s"),
    PROTOCOL_PRODUCE(
            "Kafka's producer tool",
            "records/s",
            over(HEADRACE, KAFKA, 1.5),
            over(HEADRACE, Contenders.KAFKA_DEFAULT, 0.9)),
    PROTOCOL_CONSUME("Kafka's consumer tool", "records/s", over(HEADRACE, KAFKA, 1)),
    PROTOCOL_LATENCY("Kafka's clients, median from send to receive", "µs", under(KAFKA, 1)),
    LAKE_APPEND(
            "Append to an Iceberg table",
            "records/s",
            over(HEADRACE, BareParquetWriter.NAME, 0.8),
            over(HEADRACE, BareParquetWriter.PARSING, 0.8)),
    LAKE_BACKLOG("Backlog applied to Iceberg tables", "transactions/s", over(HEADRACE, LakeTrials.CAPTURE, 0.7)),
    LAKE_FIRST_BACKLOG("The same, timed from the start of the launcher", "transactions/s"),
    LAKE_KEYS("Replace rows of an Iceberg table by key", "records/s"),
    LAKE_RESIDENT("Resident memory with that table's keys, mapped files included", "MiB"),
    LAKE_READ("Full read by pyiceberg", "ms", new Goal(LakeTrials.COMMITTED, LakeTrials.FRESH, 1.5, false)),
    LAKE_READ_POLARS("Full read by Polars", "ms", new Goal(LakeTrials.COMMITTED, LakeTrials.FRESH, 1.5, false));

    /** A bound on a subject's median over a peer's or, with no peer, on the median itself. */
    record Goal(String subject, @Nullable String peer, double bound, boolean isLeast) {}

    final String title;
    final String unit;

    @SuppressWarnings("ImmutableEnumChecker") // The list and its records cannot change.
    final List<Goal> targets;

    Measure(String title, String unit, Goal... targets) {
        this.title = title;
        this.unit = unit;
        this.targets = List.of(targets);
    }

    private static Goal over(String subject, String peer, double bound) {
        return new Goal(subject, peer, bound, true);
    }

    private static Goal manyUnderOne(double bound) {
        return new Goal(ManyFlowsTrial.MANY, ManyFlowsTrial.ONE, bound, false);
    }

    private static Goal rewritingUnderRest(double bound) {
        return new Goal(RewritingTrial.REWRITING, RewritingTrial.AT_REST, bound, false);
    }

    private static Goal under(@Nullable String peer, double bound) {
        return new Goal(HEADRACE, peer, bound, false);
    }
}
