package io.headrace.plugins.files.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.Multiline;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import io.headrace.kit.json.Lines;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the whole lines that one log has gained, a piece and a commit at a time. */
final class LogReading {
    private static final int PIECE_BYTES = 256 << 10;
    private static final Pattern LINE_IN_MESSAGE = Pattern.compile("^Line (\\d+)");

    private final TailType.Config config;
    private final Inlet inlet;
    private final Found file;
    private final Cursor cursor;
    private final Format format;
    private final boolean isTable;
    private final FileFeed feed;
    private final TextBuffer pending = new TextBuffer();
    private final boolean discards;

    /** Whether the last event is held back, because more of its lines may follow. */
    private boolean holdsEvent;

    /** With {@code discards}, the cursor moves on and no record is made. */
    LogReading(TailType.Config config, Inlet inlet, Found file, Cursor cursor, boolean discards) {
        this.discards = discards;
        this.config = config;
        this.inlet = inlet;
        this.file = file;
        this.cursor = cursor;
        this.format = config.lines();
        this.isTable = format.is("csv") || format.is("tsv");
        Map<String, String> attributes = file.attributes();
        Optional.ofNullable(config.tag()).ifPresent(tag -> attributes.put("tag", tag));
        this.feed =
                new FileFeed(inlet, config.stream(), file, attributes, config.fileColumns(), format, config.reading());
    }

    static void addEvent(Inlet inlet, String type, Path path, long inode) {
        inlet.addEvent(
                type,
                1,
                Documents.object(
                        "fileName", path, "inode", Long.toString(inode), "time", Instant.now(), "event", type));
    }

    /** Returns whether something is yet to be taken: a last event, or a last line without its newline once the log is out of use. */
    boolean run(boolean isRotated) throws IOException {
        boolean isFinal = isRotated && file.hasRested(TailSource.SETTLE);
        boolean isCompressed = Log.isCompressed(file);
        byte[] preamble = isTable ? preamble() : new byte[0];
        if (preamble != null) {
            try {
                readPieces(preamble, isFinal, isCompressed);
            } finally {
                inlet.awaitCommit();
            }
        }
        if ((isFinal || isCompressed) && !cursor.ended && !inlet.isStopping()) {
            cursor.ended = true;
            addEvent(inlet, "END", file.path(), file.inode());
            inlet.commit(cursor.key, cursor.document());
        }
        if (cursor.modified != file.modified() && cursor.offset > 0) {
            cursor.modified = file.modified();
            inlet.commit(cursor.key, cursor.document());
        }
        cursor.caughtUp = holdsEvent || (isRotated && !cursor.ended) ? null : file;
        long heldOffset = cursor.offset;
        cursor.storeHeldEvent = holdsEvent ? () -> storeHeldEvent(heldOffset) : null;
        if (holdsEvent && cursor.firstHeldOffset < 0) {
            cursor.firstHeldOffset = cursor.offset;
        }
        // Only the first event is waited for, or a run with --once would never end beside a busy writer.
        return (holdsEvent && cursor.offset == cursor.firstHeldOffset)
                || (isRotated && !cursor.ended && pending.length() > 0);
    }

    /** Each piece is read while the one before it is being synced. */
    private void readPieces(byte[] preamble, boolean isFinal, boolean isCompressed) throws IOException {
        boolean more = true;
        // A plain file is found again for each piece, so that one emptied meanwhile is never read at the old offset.
        while (more && !inlet.isStopping()) {
            try (InputStream in = Log.open(file)) {
                if (!cursor.seekIn(in)) {
                    throw new Log.Moved();
                }
                pending.clear();
                do {
                    more = readPiece(in, preamble, isFinal || isCompressed);
                } while (more && isCompressed && !inlet.isStopping());
            }
            more &= isCompressed
                    || cursor.offset < 2 * file.size(); // A fast writer does not keep the other files waiting.
        }
    }

    /** For a file that has gone or been emptied. It does nothing if a later reading has taken the event. */
    private void storeHeldEvent(long offset) throws IOException {
        int end = endOfLines();
        if (cursor.offset == offset && end > 0) {
            decode(new byte[0], end);
            cursor.advance(pending.array(), end);
            inlet.commit(cursor.key, cursor.document());
        }
    }

    /** Returns whether there may be more. */
    private boolean readPiece(InputStream in, byte[] preamble, boolean isFinal) throws IOException {
        int end = 0;
        boolean isAtEnd = false;
        while (end == 0 && !isAtEnd && pending.length() <= inlet.limits().maxRequestBytes()) {
            isAtEnd = readSome(in, Math.max(PIECE_BYTES, pending.length()), pending) < PIECE_BYTES;
            holdsEvent = false;
            end = isAtEnd && isFinal ? pending.length() : endOfEvents(endOfLines(), isAtEnd);
        }
        boolean isTooLong = end == 0 && pending.length() > inlet.limits().maxRequestBytes();
        if (end == 0 && !isTooLong) {
            return false;
        }
        if (cursor.offset == 0) {
            addEvent(inlet, "START", file.path(), file.inode());
        }
        int firstLineEnd = Lines.endOf(pending.view(), 0, pending.length());
        if (cursor.skipping || isTooLong) {
            end = Math.min(firstLineEnd + 1, pending.length());
            if (!cursor.skipping && !discards) {
                int kept = Math.min(pending.length(), Records.KEPT_OF_OVERSIZED);
                reject(kept, Records.tooLarge("Line " + cursor.line, inlet.limits()));
            }
            cursor.skipping = firstLineEnd == pending.length();
        } else if (!discards) {
            decode(preamble, end);
        }
        cursor.advance(pending.array(), end);
        cursor.modified = file.modified();
        inlet.commitAhead(cursor.key, cursor.document());
        pending.delete(0, end);
        return !isAtEnd || pending.length() > 0;
    }

    /** Appends about this many bytes, and returns how many. A compressed file that is cut off gives what it has. */
    private int readSome(InputStream in, int most, TextBuffer piece) throws IOException {
        int before = piece.length();
        byte[] part = new byte[32 << 10];
        try {
            for (int read = in.read(part); read >= 0; read = piece.length() - before < most ? in.read(part) : -1) {
                piece.append(part, 0, read);
            }
        } catch (HeadraceException unsound) {
            inlet.warn(file.name() + ": " + unsound.getMessage());
        }
        return piece.length() - before;
    }

    /** A newline in a quoted cell ends no row, unless that quote has stayed open for a whole piece. */
    private int endOfLines() {
        byte[] bytes = pending.array();
        int last = pending.length();
        while (last > 0 && bytes[last - 1] != '\n') {
            last--;
        }
        if (!format.is("csv")) {
            return last;
        }
        int end = 0;
        boolean isQuoted = false;
        for (int at = 0; at < last; at++) {
            boolean opens = at == 0 || "\n,;|\t\" ".indexOf(bytes[at - 1]) >= 0;
            isQuoted ^= bytes[at] == '"' && (isQuoted || opens);
            end = bytes[at] == '\n' && !isQuoted ? at + 1 : end;
        }
        return last - end >= PIECE_BYTES ? last : end;
    }

    /** Leaves the last event in the file until the next begins or the file rests, so that a restart cannot split it. */
    private int endOfEvents(int endOfLines, boolean isAtEnd) throws IOException {
        Multiline rule = config.multiline();
        if (rule == null || endOfLines == 0 || discards || cursor.skipping) {
            return endOfLines;
        }
        Found now = isAtEnd ? Found.of(file.path(), file.path()) : null;
        if (isAtEnd && (now == null || now.inode() != file.inode() ? file : now).hasRested(rule.maxWait())) {
            return endOfLines;
        }
        int start = rule.lastStart(
                pending.array(), endOfLines, requireNonNullElse(config.reading().charset(), UTF_8));
        holdsEvent = pending.length() - start
                <= Math.min(rule.maxBytes().bytes(), inlet.limits().maxRequestBytes());
        return holdsEvent ? start : endOfLines;
    }

    private void reject(int length, HeadraceException fault) {
        Item item = new Item();
        item.reject(pending.array(), 0, length, fault);
        item.offset = cursor.offset;
        feed.add(item);
    }

    private void decode(byte[] preamble, int end) throws IOException {
        int inPreamble = (int) Math.min(cursor.offset, preamble.length);
        TextBuffer text = inPreamble == 0
                ? pending
                : new TextBuffer().append(preamble, 0, inPreamble).append(pending.array(), 0, end);
        long linesBefore = cursor.line - 1 - Lines.count(text.view(), 0, inPreamble);
        try (Records records = new Records(
                        format, Content.of(text.view(), 0, inPreamble + end), config.reading(), inlet.limits())
                .joiningLinesBy(config.multiline())) {
            for (Item item = records.next(); item != null; item = records.next()) {
                item.offset += cursor.offset - inPreamble;
                item.fault = item.fault == null ? null : renumbered(item.fault, linesBefore);
                feed.add(item);
            }
        } catch (HeadraceException fault) { // The rest of the piece is kept whole, since it is not read again.
            reject(end, renumbered(fault, linesBefore));
        }
    }

    private static HeadraceException renumbered(HeadraceException fault, long linesBefore) {
        return new HeadraceException(
                fault.code(),
                LINE_IN_MESSAGE
                        .matcher(fault.getMessage())
                        .replaceFirst(found -> "Line " + (Long.parseLong(found.group(1)) + linesBefore)));
    }

    /** The lines up to a table's first row, which every piece is read behind. Null until they are all there. */
    private byte @Nullable [] preamble() throws IOException {
        try (InputStream in = Log.open(file)) {
            TextBuffer opening = new TextBuffer();
            int length = readSome(in, PIECE_BYTES, opening);
            int end = 0;
            ReadOptions options = config.reading();
            boolean hasHeader = options.get("header") instanceof Boolean given
                    ? given
                    : !(options.get("columns") instanceof List<?> names) || names.isEmpty();
            for (int left = (options.get("skipLines") instanceof Integer lines ? lines : 0) + (hasHeader ? 1 : 0);
                    left > 0;
                    left--) {
                end = Lines.endOf(opening.view(), end, length) + 1;
                if (end > length) {
                    return null;
                }
            }
            return Arrays.copyOf(opening.array(), end);
        }
    }
}
