package io.headrace.plugins.files.source;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.source.Inlet;
import io.headrace.kit.files.FileOptions;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.Records;
import io.headrace.plugins.files.Codec;
import io.headrace.plugins.files.source.FileState.FilePhase;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one file of a directory, from where an earlier reading of the same bytes stopped. */
final class FileReading {
    private final FileOptions config;
    private final String place;
    private final Inlet inlet;
    private final Found file;
    private final Format format;
    private final FileFeed feed;
    private final @Nullable FileState before;

    /** How many good records, and how many errors, this reading has added. */
    long records;

    long errors;
    boolean ended;

    FileReading(
            FileOptions config, Inlet inlet, Found file, Map<String, String> attributes, @Nullable FileState before) {
        this.config = config;
        this.inlet = inlet;
        this.file = file;
        this.before = before;
        this.format = config.format() != null
                ? config.format()
                : Format.ofFile(file.name()).orElse(Format.JSON);
        this.place = requireNonNull(attributes.get("file"));
        this.feed =
                new FileFeed(inlet, config.stream(), file, attributes, config.fileColumns(), format, config.reading());
    }

    /** Returns the state that it has stored. */
    FileState run() throws IOException {
        if (before == null) {
            inlet.addEvent("new-file", 1, Documents.object("filepath", place));
            return read(FileState.of(file, 0, 0));
        }
        if (before.isUntouched(file)) {
            return before.phase() == FilePhase.READING ? read(before) : before;
        }
        FileState now = FileState.of(file, before.taken(), before.errors());
        if (file.size() == before.size() && before.phase() == FilePhase.WHOLE) {
            return commit(now.at(now.taken(), now.errors(), FilePhase.WHOLE));
        }
        boolean isOfLines = format.isLineBased() && Codec.of(file.path()) == Codec.NONE;
        if (before.phase() == FilePhase.WHOLE
                && before.taken() > 0
                && ((isOfLines && before.wasCutInALine(file)) || hasLastEventGrown(before))) {
            feed.addFault(
                    ErrorCode.LINE_CUT_OFF,
                    "it grew after it was read, so its record " + before.taken()
                            + " was stored cut short, and follows again whole. Raise settle.",
                    before.size());
            errors++;
            return read(now.at(now.taken() - 1, now.errors(), FilePhase.READING));
        }
        return read(now);
    }

    private boolean hasLastEventGrown(FileState earlier) throws IOException {
        try {
            return config.multiline() != null
                    && lengthOf(earlier.taken(), earlier.size()) != lengthOf(earlier.taken(), file.size());
        } catch (HeadraceException unreadable) {
            return false; // Reading the file reports it.
        }
    }

    /** The length of the record with this number, as the file's first bytes have it. */
    private int lengthOf(long number, long fileBytes) throws IOException {
        try (Records input = open(fileBytes)) {
            Item item = input.next();
            for (long read = 1; item != null && read < number; read++) {
                item = input.next();
            }
            return item == null ? 0 : item.value.length();
        }
    }

    private Records open(long fileBytes) throws IOException {
        return new Records(format, Codec.contentOf(file.path(), fileBytes), config.reading(), inlet.limits())
                .joiningLinesBy(config.multiline());
    }

    private FileState read(FileState start) throws IOException {
        long taken = 0;
        long bad = start.errors();
        long offset = 0;
        boolean wasCut = false;
        try (Records input = open(file.size())) {
            for (Item item = next(input); item != null; item = next(input)) {
                offset = item.offset;
                wasCut |= item.fault != null && item.fault.code() == ErrorCode.RECORD_TOO_LARGE;
                if (++taken > start.taken()) {
                    bad += item.fault == null ? 0 : 1;
                    errors += item.fault == null ? 0 : 1;
                    records += item.fault == null ? 1 : 0;
                    feed.add(item);
                }
                if (inlet.isFull() || (taken > start.taken() && inlet.isStopping())) {
                    FileState reached = commit(start.at(Math.max(taken, start.taken()), bad, FilePhase.READING));
                    if (inlet.isStopping()) {
                        return reached;
                    }
                }
            }
        } catch (Unreadable e) {
            String message = e.fault.getMessage()
                    + " The file is left where it is, and is tried again if it changes or is touched.";
            feed.addFault(e.fault.code(), message, offset);
            inlet.warn(file.name() + ": " + message);
            errors++;
            ended = true;
            return commit(start.at(Math.max(taken, start.taken()), bad, FilePhase.BROKEN));
        }
        if ((taken > 0 && bad == taken)
                || wasCut) { // Its error records may not hold all of it, so it must not be taken away.
            inlet.warn(file.name() + " is left where it is, since "
                    + (wasCut
                            ? "a record in it is too large."
                            : "none of it reads as " + format.word() + ". Set format or pattern."));
            ended = true;
            return commit(start.at(taken, bad, FilePhase.BROKEN));
        }
        inlet.addEvent(
                "finished-file",
                2,
                Documents.object("filepath", place, "record-count", taken - bad, "error-count", bad));
        ended = true;
        return commit(start.at(taken, bad, FilePhase.WHOLE));
    }

    /** Tells a fault of the file's from a refusal by the journal. */
    private static final class Unreadable extends Exception {
        final HeadraceException fault;

        Unreadable(HeadraceException fault) {
            super(null, null, false, false);
            this.fault = fault;
        }
    }

    private static @Nullable Item next(Records input) throws IOException, Unreadable {
        try {
            return input.next();
        } catch (HeadraceException fault) {
            throw new Unreadable(fault);
        }
    }

    private FileState commit(FileState state) throws IOException {
        inlet.commit(FileState.key(file.name()), state.document());
        return state;
    }
}
