package io.headrace.app.oracle;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.core.ConditionTimeoutException;

/** Runs several seeds' steps in turn against one Headrace process, which it kills and restarts. */
final class Batch {
    private static final String RUN = "cd \"$1\"; JAVA_OPTS='-XX:TieredStopAtLevel=1' exec headrace run config.yaml ";

    /** A flow that has stopped never catches up. The batch then goes on, and the comparison reports the flow. */
    private static final Duration CATCH_UP_PATIENCE = Duration.ofSeconds(20);

    private static final Duration ONCE_PATIENCE = Duration.ofMinutes(4);

    private final Shell shell;
    private final Path folder;
    private final List<Trial> trials;
    private final Map<String, Lake> lakes;
    private final Dice dice;
    private final List<String> log = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();
    private int nextStep;

    Batch(Shell shell, Path folder, List<Trial> trials, Map<String, Lake> lakes) {
        this.lakes = lakes;
        this.shell = shell;
        this.folder = folder;
        this.trials = trials;
        this.dice = new Dice(trials.get(0).seed, "kills");
    }

    /**
     * Either the first process dies young, during the first loads, or it lives to finish them. One process is always
     * given time to catch up, or else the last run might load everything and follow no change at all.
     */
    void run(int steps) throws IOException {
        configure();
        boolean diesYoung = dice.oneIn(2);
        int tenth = Math.max(1, steps / 10);
        if (diesYoung) {
            Child young = start();
            stepUntil(tenth, 500);
            kill(young);
        }
        Child settled = start();
        stepUntil(nextStep + dice.between(1, tenth), 200);
        catchUp();
        stepUntil(dice.between(5 * tenth, 6 * tenth), 150);
        kill(settled);
        stepUntil(nextStep + dice.between(1, tenth), 0);
        Child last = start();
        stepUntil(steps - dice.between(0, tenth), 300);
        kill(last);
        stepUntil(steps, 0);
        runOnce();
    }

    void loadAfter(int steps) throws IOException {
        configure();
        stepUntil(steps, 0);
        runOnce();
    }

    /** What went wrong with the process, whichever seed caused it. */
    List<String> problems() {
        return problems;
    }

    List<String> log() {
        return log;
    }

    private void configure() throws IOException {
        trials.forEach(trial -> trial.createCopies(folder, lakes));
        Files.writeString(
                folder.resolve("config.yaml"),
                "sources:\n" + trials.stream().map(Trial::sourceYaml).collect(joining()) + "flows:\n"
                        + trials.stream().map(Trial::flowsYaml).collect(joining()));
    }

    private Child start() throws IOException {
        announce("Headrace starts");
        return shell.sh(RUN + "--http 0 --tcp 0 --admin 0", folder.toString()).awaitReady();
    }

    private void stepUntil(int end, int maxPauseMillis) {
        for (; nextStep < end; nextStep++) {
            for (Trial trial : trials) {
                trial.step(nextStep);
            }
            LockSupport.parkNanos(MILLISECONDS.toNanos(dice.between(0, maxPauseMillis)));
        }
    }

    private void catchUp() {
        trials.forEach(Trial::markProgress);
        List<Trial> behind = new ArrayList<>(trials);
        boolean hasCaughtUp = holdsWithin(CATCH_UP_PATIENCE, () -> {
            while (!behind.isEmpty() && behind.get(0).hasCaughtUp()) {
                behind.remove(0);
            }
            return behind.isEmpty();
        });
        if (!hasCaughtUp) {
            System.out.println("Seed " + behind.get(0).seed + " did not catch up in time. Its batch goes on.");
        }
    }

    private void kill(Child process) {
        if (!process.isAlive()) {
            problems.add("headrace run ended by itself, with status " + process.status() + ".");
        }
        process.kill();
        log.addAll(process.err().lines().toList());
        announce("Headrace is killed");
    }

    private void runOnce() throws IOException {
        announce("Headrace runs with --once");
        Child once = shell.sh(RUN + "--once", folder.toString());
        if (!holdsWithin(ONCE_PATIENCE, () -> !once.isAlive())) {
            problems.add("headrace run --once did not end within " + ONCE_PATIENCE.toSeconds() + " seconds.");
            once.kill();
        } else if (once.status() != 0) {
            problems.add("headrace run --once ended with status " + once.status() + ".");
        }
        log.addAll(once.err().lines().toList());
    }

    private void announce(String event) {
        log.add("--- " + event + " before step " + nextStep);
        trials.forEach(trial -> trial.note(event));
    }

    private static boolean holdsWithin(Duration patience, Callable<Boolean> condition) {
        try {
            await().atMost(patience)
                    .pollInSameThread()
                    .ignoreException(IllegalStateException.class)
                    .until(condition);
            return true;
        } catch (ConditionTimeoutException e) {
            return false;
        }
    }
}
