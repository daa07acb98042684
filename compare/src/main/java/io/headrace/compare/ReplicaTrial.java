package io.headrace.compare;

import static io.headrace.compare.Replicator.SOURCE;

import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rounds of replication from one host to another. In a round, each contender loads a new source database, and then each applies
 * the same backlog. Only one contender runs at a time, and every run's copy is compared with the source.
 */
record ReplicaTrial(SourceHost source, DatabaseHost target, Pgbench pgbench, Results results) {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaTrial.class);

    /** Every run starts a new process, so a second warm-up would find nothing that the first had left cold. */
    private static final int MAX_WARM_UPS = 1;

    void run(ComparisonPlan plan, List<Replicator> contenders) throws IOException {
        for (int round = 1 - Math.min(plan.warmUps(), MAX_WARM_UPS); round <= plan.rounds(); round++) {
            source.create(SOURCE);
            source.fill(SOURCE, pgbench);
            source.settle(SOURCE);
            for (Replicator contender : contenders) {
                load(contender, round);
            }

            source.transact(SOURCE, pgbench);
            Pgbench.Marker.BACKLOG_ENDED.write(source.database(SOURCE));
            source.settle(SOURCE);
            RowChecksums expected = RowChecksums.of(source.database(SOURCE));
            for (Replicator contender : contenders) {
                catchUp(contender, expected, round);
            }
            source.drop(SOURCE);
        }
    }

    private void load(Replicator contender, int round) throws IOException {
        RowChecksums expected = RowChecksums.of(source.database(SOURCE));
        target.create(contender.copy());
        quieten();
        double seconds = contender.load(pgbench);
        check(Measure.REPLICA_LOAD, contender, expected);
        report(Measure.REPLICA_LOAD, contender, round, expected.rows(), seconds);
        contender.pause();
        target.settle(contender.copy());
    }

    private void catchUp(Replicator contender, RowChecksums expected, int round) throws IOException {
        quieten();
        double seconds = contender.catchUp(pgbench);
        check(Measure.REPLICA_BACKLOG, contender, expected);
        report(Measure.REPLICA_BACKLOG, contender, round, pgbench.transactions(), seconds);
        contender.retire();
        target.drop(contender.copy());
    }

    private void quieten() throws IOException {
        source.checkpoint();
        target.checkpoint();
        System.gc(); // So that the watch does not pause within the run.
    }

    private void check(Measure measure, Replicator contender, RowChecksums expected) throws IOException {
        results.count(contender.name(measure), expected.lossesIn(RowChecksums.of(target.database(contender.copy()))));
    }

    private void report(Measure measure, Replicator contender, int round, int work, double seconds) {
        if (round > 0) {
            results.add(measure, contender.name(measure), work / seconds);
        }
        LOG.info(
                "{}, {}: {} took {} s, at {} {}",
                measure.title,
                round > 0 ? "round " + round : "warm-up",
                contender.name(measure),
                ResultTables.number(seconds),
                Math.round(work / seconds),
                measure.unit);
    }
}
