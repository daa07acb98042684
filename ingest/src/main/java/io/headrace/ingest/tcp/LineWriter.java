package io.headrace.ingest.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.block.CommitBuilder;
import io.headrace.core.block.RecordBatch;
import io.headrace.core.source.Markers;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Item;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.Utf8;
import io.headrace.ingest.LoopTools;
import io.headrace.ingest.SourceContext;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.Records;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSequence;
import io.headrace.kit.json.Lines;
import io.headrace.kit.json.SyntaxFault;
import io.headrace.kit.record.HeaderMapWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Adds a connection's lines to commits: good ones to its stream, bad ones to the source's error stream, in one order. */
final class LineWriter {
    private enum OpenBatch {
        NONE,
        GOOD,
        BAD
    }

    /** The most that a batch's names and lengths take. */
    private static final int BATCH_BYTES = 280;

    /** A message is read on the heap and on the event loop. Senders keep theirs within a few KiB. */
    private static final int MAX_SYSLOG_BYTES = 1 << 20;

    private final SourceContext source;
    private final LoopTools lane;
    private final Supplier<CommitBuilder> openCommit;
    private final TcpSession session;
    private final String remoteHost;
    private OpenBatch open = OpenBatch.NONE;
    private long lines;

    /** Writes to the lane's commit, and numbers lines from after {@code linesStored}. */
    LineWriter(SourceContext source, LoopTools lane, TcpSession session, String remoteHost, long linesStored) {
        this(source, lane, lane.publisher()::builder, session, remoteHost, linesStored);
    }

    LineWriter(
            SourceContext source,
            LoopTools lane,
            Supplier<CommitBuilder> openCommit,
            TcpSession session,
            String remoteHost,
            long linesStored) {
        this.openCommit = openCommit;
        this.source = source;
        this.lane = lane;
        this.session = session;
        this.remoteHost = remoteHost;
        this.lines = linesStored;
    }

    /** Adds one line to the commit, or throws {@code OVERLOADED} having added nothing. */
    void write(UnsafeBuffer bytes, int start, int end, long fullLength, boolean isCutOff, LineBatch batch) {
        HeadraceException error = fullLength > end - start
                ? oversized(fullLength, end - start)
                : isCutOff
                        ? Syslog.invalid(
                                lines + 1,
                                "the connection ended before its count of bytes had come. Send it again, whole")
                        : tryGood(bytes, start, end);
        if (error != null) {
            int recordsBefore = commit().count();
            String cut = TcpSession.withoutToken(bytes, start, end);
            UnsafeBuffer kept = cut == null ? bytes : new UnsafeBuffer(cut.getBytes(UTF_8));
            writeBad(kept, cut == null ? start : 0, cut == null ? end : kept.capacity(), error);
            batch.badLines.add(new LineBatch.BadLine(lines + 1, recordsBefore, error));
        }
        batch.lastLine = ++lines;
    }

    /** Whether a last line without its LF is certainly all there: a sender that died mid-line also half-closes. */
    boolean isSurelyWhole(UnsafeBuffer bytes, int start, int end) {
        int last = Lines.withoutCr(bytes, start, end) - 1;
        if (session.format() == Format.TEXT || last < start || !JsonSequence.closesItself(bytes.getByte(last))) {
            return false;
        }
        try {
            new JsonScanner(source.limits().nesting()).scan(bytes, JsonSequence.skipBlank(bytes, start, end), end);
            return true;
        } catch (SyntaxFault fault) {
            return !fault.isCutOff();
        }
    }

    /** Ends the commit, with the producer's position in it. */
    CommitBuilder finish() {
        if (session.claim() != null) {
            commit().position(session.claim().name(), TcpSession.position(lines));
        }
        open = OpenBatch.NONE;
        return commit();
    }

    /** Drops the commit. */
    void abandon() {
        open = OpenBatch.NONE;
        commit().clear();
    }

    private @Nullable HeadraceException tryGood(UnsafeBuffer bytes, int start, int end) {
        if (session.reading().changes().isOn()) {
            return tryChanges(bytes, start, end);
        }
        Syslog syslog = session.syslog();
        if (syslog != null) {
            return trySyslog(syslog, bytes, start, end);
        }
        openBatch(OpenBatch.GOOD);
        try {
            lane.reader().readLine(session.format(), bytes, start, end, commit());
            return null;
        } catch (SyntaxFault fault) {
            return fault.located(bytes, start, lines + 1);
        }
    }

    private @Nullable HeadraceException trySyslog(Syslog syslog, UnsafeBuffer bytes, int start, int end) {
        if (JsonSequence.skipBlank(bytes, start, end) == end) {
            return null;
        }
        if (end - start > MAX_SYSLOG_BYTES) {
            return Syslog.invalid(lines + 1, "it is over 1 MiB. Send such records over HTTP");
        }
        byte[] json;
        try {
            json = syslog.read(bytes, start, end, lines + 1).getBytes(UTF_8);
        } catch (HeadraceException malformed) {
            return malformed;
        }
        openBatch(OpenBatch.GOOD);
        commit().add(PayloadKind.JSON, new UnsafeBuffer(json), 0, json.length);
        return null;
    }

    /** A message makes any number of records, and all of them are read, and have room, before one is added. */
    private @Nullable HeadraceException tryChanges(UnsafeBuffer bytes, int start, int end) {
        try (RecordBatch made = new RecordBatch();
                Records records = new Records(
                        session.format(), Content.of(bytes, start, end), session.reading(), source.limits())) {
            HeaderMap shared = sharedHeaders().map();
            FlowRecord record = new FlowRecord(Route.NONE);
            for (Item item = records.next(); item != null; item = records.next()) {
                HeadraceException fault = made.length() > source.limits().maxRequestBytes()
                        ? Records.tooLarge("Line 1", source.limits())
                        : item.fault;
                if (fault != null) {
                    return onThisLine(fault);
                }
                if (item.role == Item.Role.MARKER) {
                    Markers.count(item, source.metrics(), source.id());
                } else {
                    made.add(item.load(record, item.stream(session.stream(), source.id()), source.id(), shared));
                }
            }
            commit().reserve(made.length() + made.count() * (shared.length() + BATCH_BYTES));
            open = OpenBatch.NONE;
            made.addTo(commit());
            return null;
        } catch (HeadraceException fault) {
            if (fault.code() == ErrorCode.OVERLOADED) {
                throw fault;
            }
            return onThisLine(fault);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private HeadraceException onThisLine(HeadraceException fault) {
        return new HeadraceException(
                fault.code(),
                fault.getMessage().replaceFirst("^(Line|Message|Record) \\d+", "Line " + (lines + 1)),
                lines + 1);
    }

    private HeaderMapWriter sharedHeaders() {
        HeaderMapWriter shared = lane.headers().clear().put("remoteHost", remoteHost);
        return session.producer() == null ? shared : shared.put("producer", session.producer());
    }

    private void writeBad(UnsafeBuffer bytes, int start, int end, HeadraceException error) {
        openBatch(OpenBatch.BAD);
        HeaderMapWriter own = lane.headers().clear();
        ErrorAttribute.describe(
                own::put,
                source.id(),
                source.id(),
                error.code().name(),
                error.getMessage(),
                System.currentTimeMillis());
        int length = Lines.withoutCr(bytes, start, end) - start;
        commit().add(
                        Utf8.isValid(bytes, start, start + length) ? PayloadKind.TEXT : PayloadKind.BYTES,
                        own.map(),
                        bytes,
                        start,
                        length);
    }

    private void openBatch(OpenBatch kind) {
        if (open == kind) {
            return;
        }
        HeaderMapWriter shared = sharedHeaders();
        if (kind == OpenBatch.BAD) {
            shared.put("intendedStream", session.stream());
        }
        commit().beginBatch(
                        kind == OpenBatch.GOOD ? session.stream() : Names.errorStream(source.id()),
                        source.id(),
                        shared);
        open = kind;
    }

    private HeadraceException oversized(long fullLength, int kept) {
        return new HeadraceException(
                ErrorCode.RECORD_TOO_LARGE,
                "Line %d: %d bytes is over limits.requestBytes (%s), so only the first %d are kept. Shorten it or raise the limit."
                        .formatted(lines + 1, fullLength, source.limits().requestBytes(), kept),
                lines + 1);
    }

    private CommitBuilder commit() {
        return openCommit.get();
    }
}
