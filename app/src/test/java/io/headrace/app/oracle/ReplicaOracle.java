package io.headrace.app.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Shell;
import io.headrace.rig.DbServer;
import io.headrace.rig.Lake;
import io.headrace.rig.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Runs generated SQL on real sources while Headrace is killed and restarted, and compares every copy with its source.
 *
 * <p>A seed decides its source, schema and steps. The first seed of a batch decides when the process is killed, so a
 * failure that depends on timing is likeliest to return with its whole batch. The system properties are:
 *
 * <ul>
 *   <li>{@code headrace.seeds}: one seed, or {@code FROM..TO} with both ends included
 *   <li>{@code headrace.batch}: how many seeds share a process
 *   <li>{@code headrace.steps}: how many steps each seed takes
 *   <li>{@code headrace.kinds}: what seeds may include, as {@link Kind#select} reads it
 *   <li>{@code headrace.loadOnly}: starts Headrace only after the last step, which checks the generator and the comparison
 * </ul>
 */
public abstract class ReplicaOracle {

    private static final int BATCH_SEEDS = Integer.getInteger("headrace.batch", 10);
    private static final int STEPS = Integer.getInteger("headrace.steps", 20);
    private static final Set<Kind> KINDS = Kind.select(System.getProperty("headrace.kinds", "all"));
    private static final boolean LOAD_ONLY = Boolean.getBoolean("headrace.loadOnly");
    private static final Path REPORTS = Project.ROOT.resolve("app/target/oracle");

    /** In a run of this many steps, each source draws even the rarest kind about ten times. */
    private static final int LONG_RUN_STEPS = 9000;

    @RegisterExtension
    final Shell shell = new Shell();

    private final Tally tally = new Tally();
    private final List<String> failures = new ArrayList<>();

    private final String[] seeds;

    protected ReplicaOracle(String usualSeeds) {
        seeds = System.getProperty("headrace.seeds", usualSeeds).split("\\.\\.", -1);
    }

    /** The lakes that each seed copies its source to, by name. With none, it copies to PostgreSQL, MySQL and SQLite. */
    protected Map<String, Lake> lakes(Path folder) throws IOException {
        return Map.of();
    }

    @Test
    void everyCopyEndsEqualToItsSourceAfterAnySqlAndKills() throws IOException {
        int first = Integer.parseInt(seeds[0]);
        int last = Integer.parseInt(seeds[seeds.length - 1]);
        assertThat(last).as("the last of headrace.seeds").isGreaterThanOrEqualTo(first);
        DbServer.all().forEach(DbServer::port); // Skips the test if a server is not installed.
        Files.createDirectories(REPORTS);
        for (int from = first; from <= last; from += BATCH_SEEDS) {
            int to = Math.min(last, from + BATCH_SEEDS - 1);
            long startNanos = System.nanoTime();
            try {
                runBatch(from, to);
            } catch (SQLException | RuntimeException | AssertionError e) {
                e.printStackTrace();
                failures.add("batch " + from + ".." + to + ": " + e);
            }
            System.out.printf(
                    "Seeds %d..%d took %.1f s. Failures so far: %d.%n",
                    from, to, (System.nanoTime() - startNanos) / 1e9, failures.size());
        }
        System.out.println(tally.report());
        if ((last - first + 1) * STEPS >= LONG_RUN_STEPS) {
            tally.neverAccepted(KINDS.size() == Kind.values().length)
                    .forEach(step -> failures.add("never accepted: " + step));
        }
        assertThat(failures)
                .withFailMessage(() -> "Failed, with details in " + REPORTS + ": " + String.join(", ", failures))
                .isEmpty();
    }

    private void runBatch(int from, int to) throws IOException, SQLException {
        String name = "batch" + from + ".." + to;
        Path folder = Files.createDirectories(shell.path(name));
        List<Trial> trials = new ArrayList<>();
        try {
            for (int seed = from; seed <= to; seed++) {
                trials.add(new Trial(seed, KINDS));
            }
            trials.forEach(trial -> trial.createTables(tally));
            Batch batch = new Batch(shell, folder, trials, lakes(folder));
            if (LOAD_ONLY) {
                batch.loadAfter(STEPS);
            } else {
                batch.run(STEPS);
            }
            int earlierFailures = failures.size();
            for (Trial trial : trials) {
                trial.compare();
                if (trial.hasFailed()) {
                    String report = trial.report(batch.log(), REPORTS);
                    Files.writeString(REPORTS.resolve("seed" + trial.seed + ".txt"), report);
                    System.out.println(report);
                    failures.add("seed " + trial.seed);
                }
            }
            batch.problems().forEach(problem -> failures.add(name + " (" + problem + ")"));
            if (failures.size() == earlierFailures) {
                Project.delete(folder);
            } else {
                System.out.println(
                        "The batch's whole log: " + Files.write(REPORTS.resolve(name + ".log"), batch.log()));
            }
        } finally {
            for (Trial trial : trials) {
                trial.close();
            }
        }
    }
}
