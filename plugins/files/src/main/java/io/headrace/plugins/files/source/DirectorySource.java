package io.headrace.plugins.files.source;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.files.After;
import io.headrace.kit.files.FileOptions;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses the files of a folder that are ready. */
final class DirectorySource implements PollingType.Source {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** A large folder is listed less often, so that listing takes at most about a fiftieth of the time. */
    private static final int REST_PER_LISTING = 50;

    private final Map<String, Long> restlessSince = new HashMap<>();
    private final DirectoryType.Config config;
    private final Inlet inlet;
    private final ReadFiles read;
    private long nextListingNanos = System.nanoTime();
    private boolean isWaiting = true;

    DirectorySource(DirectoryType.Config config, Inlet inlet) {
        this.config = config;
        this.inlet = inlet;
        this.read = new ReadFiles(config.files(), config.after(), inlet);
    }

    @Override
    public boolean poll() throws IOException {
        long started = System.nanoTime();
        if (started - nextListingNanos < 0) {
            return isWaiting;
        }
        List<Found> found = Found.list(config.path(), config.files().recursive(), this::isWanted);
        nextListingNanos =
                System.nanoTime() + Math.min(REST_PER_LISTING * (System.nanoTime() - started), SECONDS.toNanos(5));
        List<Found> due = read.due(found);
        Set<Path> beingWritten = due.isEmpty() ? Set.of() : Writers.below(config.path());
        restlessSince.keySet().retainAll(due.stream().map(Found::name).collect(Collectors.toSet()));
        isWaiting = false;
        IOException trouble = null;
        for (Found file : due) {
            if (inlet.isStopping()
                    || !file.equals(Found.of(config.path(), file.path()))
                    || !file.hasRested(config.settle())) {
                awaitRest(file);
            } else if (beingWritten.contains(file.path())) {
                inlet.warn(file.name()
                        + " is open for writing, and is read once it is closed. For a log, use a tail source.");
            } else if (!Files.isReadable(file.path())) { // The others need not wait for it.
                trouble = new AccessDeniedException(file.path().toString());
            } else {
                take(file);
            }
        }
        if (!isWaiting) {
            read.onIdle();
        }
        if (trouble != null && !isWaiting) {
            throw trouble;
        }
        return isWaiting;
    }

    /** A file that never rests must not keep a run from ending. */
    private void awaitRest(Found file) {
        long waited = System.nanoTime() - restlessSince.computeIfAbsent(file.name(), unused -> System.nanoTime());
        if (waited < config.settle().plus(PATIENCE).toNanos()) {
            isWaiting = true;
        } else {
            inlet.warn(file.name() + " keeps changing, and is read once it stops. For a log, use a tail source.");
        }
    }

    private boolean isWanted(Path entry) {
        return !FileOptions.isUnfinished(entry.getFileName().toString()) && !entry.equals(config.archiveTo());
    }

    private void take(Found file) throws IOException {
        Map<String, String> attributes = file.attributes();
        attributes.put("baseDir", config.path().toString());
        FileState.FilePhase phase = read.read(file, attributes);
        if (!file.equals(Found.of(config.path(), file.path())) || phase == FileState.FilePhase.READING) {
            isWaiting = true;
        } else if (phase == FileState.FilePhase.WHOLE && config.after() != After.KEEP) {
            Disposal.dispose(file, config.archiveTo(), inlet.disk());
            read.forget(file.name());
        }
    }
}
