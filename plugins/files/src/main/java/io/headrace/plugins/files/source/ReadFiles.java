package io.headrace.plugins.files.source;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.kit.files.After;
import io.headrace.kit.files.FileOptions;
import io.headrace.plugins.files.source.FileState.FilePhase;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a source knows of the files that it has read, here or on another system. */
final class ReadFiles {
    /** A file that is missing is remembered this long, since its disk may only be unmounted. */
    private static final long MEMORY_NANOS = Duration.ofHours(1).toNanos();

    private final Map<String, FileState> states = new HashMap<>();
    private final Map<String, Long> missingSince = new HashMap<>();
    private final FileOptions options;
    private final boolean takesAway;
    private final Inlet inlet;

    /** Since the last {@code no-more-data} event. */
    private long records;

    private long errors;
    private long files;

    ReadFiles(FileOptions options, @Nullable After after, Inlet inlet) {
        this.options = options;
        this.takesAway = after != After.KEEP;
        this.inlet = inlet;
        for (String key : inlet.names()) {
            StoredDocument stored = requireNonNull(inlet.position(key));
            if (stored.members().containsKey("checksum")) {
                states.put(stored.text("name"), FileState.from(stored));
            }
        }
    }

    /** Of everything in the folder, what is to be read or taken away, oldest first. */
    List<Found> due(List<Found> found) throws IOException {
        forgetMissing(found);
        return found.stream()
                .filter(file -> options.pattern().matches(file.lastName()))
                .filter(this::isDue)
                .sorted(Found.OLDEST_FIRST)
                .toList();
    }

    /** Whether all of it is stored. */
    boolean isWhole(Found file) {
        FileState state = states.get(file.name());
        return state != null && state.isUntouched(file) && state.phase() == FilePhase.WHOLE;
    }

    /** Reads what is new in it, and returns how far that got. */
    FilePhase read(Found file, Map<String, String> attributes) throws IOException {
        FileState before = states.get(file.name());
        // Where files are taken away once read, or this one was seen to be gone, one of the same name and bytes is
        // another.
        boolean wasReplaced = before != null
                && !before.isUntouched(file)
                && before.phase() == FilePhase.WHOLE
                && (missingSince.containsKey(file.name()) || (takesAway && file.inode() != before.inode()));
        missingSince.remove(file.name());
        FileReading reading = new FileReading(
                options,
                inlet,
                file,
                attributes,
                before == null || wasReplaced || !before.isContinuedBy(file) ? null : before);
        FileState state = reading.run();
        states.put(file.name(), state);
        records += reading.records;
        errors += reading.errors;
        files += reading.ended ? 1 : 0;
        return state.phase();
    }

    void forget(String name) throws IOException {
        inlet.forget(FileState.key(name));
        states.remove(name);
        missingSince.remove(name);
    }

    /** Called when nothing is left to read. */
    void onIdle() throws IOException {
        if (files > 0) {
            inlet.addEvent(
                    "no-more-data",
                    2,
                    Documents.object("record-count", records, "error-count", errors, "file-count", files));
            inlet.commit("idle", Map.of());
            records = errors = files = 0;
        }
    }

    private boolean isDue(Found file) {
        FileState state = states.get(file.name());
        return state == null
                || !state.isUntouched(file)
                || state.phase() == FilePhase.READING
                || (state.phase() == FilePhase.WHOLE && takesAway);
    }

    private void forgetMissing(List<Found> found) throws IOException {
        Set<String> missing = new HashSet<>(states.keySet());
        for (Found file : found) {
            if (missing.remove(file.name())
                    && requireNonNull(states.get(file.name())).isUntouched(file)) {
                missingSince.remove(file.name());
            }
        }
        for (String name : missing) {
            if (System.nanoTime() - missingSince.computeIfAbsent(name, unused -> System.nanoTime()) >= MEMORY_NANOS) {
                forget(name);
            }
        }
    }
}
