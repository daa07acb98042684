package io.headrace.plugins.files.source;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.queue.FirstStart;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Has what is new in each followed file read. The files of one log are read in the order in which they were written. */
final class TailSource implements PollingType.Source {
    /** How long a rotation may take between two of its steps, and a rotated file's writer to finish its last line. */
    static final Duration SETTLE = Duration.ofSeconds(2);

    /** A log's newer files wait this long at most for an older one, whose writer may never let it rest. */
    private static final long LONGEST_WAIT_NANOS = Duration.ofSeconds(10).toNanos();

    private static final String FIRST_PASS = "first-pass";

    private final TailType.Config config;
    private final Inlet inlet;
    private final LogFinder finder;

    /** For each log with an unfinished older file, since when that has been so. */
    private final Map<String, Long> waitingSince = new HashMap<>();

    /** Whether the source is still passing over what the files held when it first ran. */
    private boolean isPassing;

    TailSource(TailType.Config config, Inlet inlet) {
        this.config = config;
        this.inlet = inlet;
        this.finder = new LogFinder(config, inlet);
        StoredDocument pass = inlet.position(FIRST_PASS);
        this.isPassing = config.start() == FirstStart.LATEST
                && (pass == null ? inlet.names().isEmpty() : !pass.flag("finished"));
    }

    @Override
    public boolean poll() throws IOException {
        List<Found> files = Found.list(config.path(), config.recursive(), entry -> true);

        if (isPassing && inlet.position(FIRST_PASS) == null) {
            inlet.commit(FIRST_PASS, Documents.object("finished", false));
        }
        Set<String> waiting = new HashSet<>();
        try {
            Map<Found, Cursor> placed = finder.place(files);
            Map<String, List<Found>> logs = Stream.concat(placed.keySet().stream(), finder.undecided().stream())
                    .sorted(Found.OLDEST_FIRST)
                    .collect(groupingBy(
                            file -> RotatedName.of(file.name()).log(),
                            LinkedHashMap::new,
                            toCollection(ArrayList::new)));
            for (Map.Entry<String, List<Found>> log : logs.entrySet()) {
                if (read(log.getKey(), log.getValue(), placed, files)) {
                    waiting.add(log.getKey());
                }
            }
        } catch (Log.Moved rotatedMeanwhile) {
            return true;
        }
        if (isPassing && !inlet.isStopping()) {
            inlet.commit(FIRST_PASS, Documents.object("finished", true));
            isPassing = false;
        }
        waitingSince.keySet().retainAll(waiting);
        return !waiting.isEmpty();
    }

    /** Returns whether one of the log's files has more to give shortly. */
    private boolean read(String log, List<Found> ofLog, Map<Found, Cursor> placed, List<Found> all) throws IOException {
        boolean isWaiting = false;
        ofLog.sort(RotatedName.OLDEST_FIRST);
        for (Found file : ofLog) {
            Cursor cursor = placed.get(file);
            if (cursor == null) {
                isWaiting = true;
            } else if (!file.equals(cursor.caughtUp) && !inlet.isStopping()) {
                isWaiting |= new LogReading(config, inlet, file, cursor, isPassing)
                        .run(cursor.renamed || isRotated(file, all));
            }
            if (isWaiting
                    && !isPassing
                    && System.nanoTime() - waitingSince.computeIfAbsent(log, unused -> System.nanoTime())
                            < LONGEST_WAIT_NANOS) {
                break;
            }
        }
        return isWaiting;
    }

    private boolean isRotated(Found file, List<Found> all) {
        return all.stream()
                .anyMatch(other -> !other.equals(file)
                        && file.name().startsWith(other.name())
                        && config.pattern().matches(other.lastName()));
    }
}
