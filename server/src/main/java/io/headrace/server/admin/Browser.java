package io.headrace.server.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.Position;
import io.headrace.core.journal.RemovedException;
import io.headrace.core.replay.ReplayQuery;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Scope;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads a bounded stretch of the journal for each of the console's requests, so that none takes long however large that is. */
record Browser(Served server) {
    /** About 20 ms of filtering. Someone who follows live costs the server this much each second. */
    private static final int FILTERED_RECORDS = 20_000;

    /** The same where records are only told apart by their stream, which is far quicker. */
    private static final int SIFTED_RECORDS = 250_000;

    private static final int MOST_ROWS = 200;
    private static final int SHOWN_CHARACTERS = 240;

    static long sequence(Map<String, String> options, String name, long otherwise) {
        String text = options.get(name);
        if (text != null && !text.matches("\\d{1,18}")) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER, name + " is " + Names.quote(text) + ". Use a whole number.");
        }
        return text == null ? otherwise : Long.parseLong(text);
    }

    /** Goes forward with {@code from}. Otherwise it gives the last rows before {@code before} and after {@code after}. */
    Map<String, Object> records(Map<String, String> options) throws IOException {
        int limit = (int) Math.max(1, Math.min(MOST_ROWS, sequence(options, "limit", MOST_ROWS)));
        int stretch = options.containsKey("where")
                ? FILTERED_RECORDS
                : options.containsKey("stream") ? SIFTED_RECORDS : limit;
        long oldest = server.journal().firstSeq();
        long newest = server.journal().durableSeq();
        RecordFilter choice = new RecordFilter(options);
        ArrayDeque<Long> chosen = new ArrayDeque<>();
        boolean isForward = options.containsKey("from");
        long last = Math.min(newest, sequence(options, "before", Long.MAX_VALUE) - 1);
        long first = isForward
                ? locate(options.getOrDefault("from", ""), oldest, newest)
                : Math.max(Math.max(oldest, last - stretch + 1), sequence(options, "after", 0) + 1);
        last = Math.min(last, first + stretch - 1);
        server.journal().scan(JournalBound.atSeq(first), last, (record, epoch) -> {
            if (choice.takes(record) && chosen.add(record.seq()) && chosen.size() > limit) {
                chosen.remove();
            }
            return !isForward || chosen.size() < limit;
        });
        if (chosen.size() == limit) {
            first = isForward ? first : chosen.getFirst();
            last = isForward ? chosen.getLast() : last;
        }
        return Documents.object(
                "rows",
                rows(chosen),
                "first",
                first,
                "last",
                last,
                "oldest",
                oldest,
                "newest",
                newest,
                "failure",
                choice.failure);
    }

    /** The open errors in the stretch before {@code before}, or the first one after {@code after}, by cause, and how many it has in all. */
    Map<String, Object> errors(Map<String, String> options) throws IOException {
        long oldest = server.journal().firstSeq();
        long end = Math.min(server.journal().durableSeq(), sequence(options, "before", Long.MAX_VALUE) - 1);
        long first = Math.max(oldest, sequence(options, "after", end - SIFTED_RECORDS) + 1);
        long last = Math.min(end, first + SIFTED_RECORDS - 1);
        String prefix = Names.errorStream("");
        Predicate<RecordView> isOpen = server.flows().errors(null, false);
        Map<List<String>, Map<String, Object>> causes = new LinkedHashMap<>();
        LongAdder seen = new LongAdder();
        server.journal().scan(JournalBound.atSeq(first), last, (record, epoch) -> {
            seen.add(record.stream().startsWith(prefix) ? 1 : 0);
            if (isOpen.test(record)) {
                List<String> key = List.of(
                        record.stream().substring(prefix.length()),
                        String.valueOf(ErrorAttribute.STAGE.of(record)),
                        String.valueOf(ErrorAttribute.CODE.of(record)));
                Map<String, Object> cause = causes.computeIfAbsent(
                        key, unused -> Documents.object("owner", key.get(0), "stage", key.get(1), "code", key.get(2)));
                cause.merge("count", 1L, (before, unused) -> (Long) before + 1);
                cause.putIfAbsent("firstSeq", record.seq());
                cause.put("seq", record.seq());
                cause.put(
                        "message",
                        String.valueOf(ErrorAttribute.MESSAGE.of(record)).replace(key.get(2) + " - ", ""));
            }
            return true;
        });
        return Documents.object(
                "causes", causes.values(), "seen", seen.sum(), "first", first, "last", last, "oldest", oldest);
    }

    /** The first sequence at or after a position. A position that retention has removed stands for the oldest. */
    private long locate(String position, long oldest, long newest) throws IOException {
        long[] found = {newest + 1};
        try {
            server.journal()
                    .scan(
                            Position.parse(
                                            "The position",
                                            position,
                                            server.clock().instant())
                                    .from(),
                            newest,
                            (record, epoch) -> {
                                found[0] = record.seq();
                                return false;
                            });
            return found[0];
        } catch (RemovedException removed) {
            return oldest;
        }
    }

    /** Only the records that are shown are read whole. */
    private List<Map<String, Object>> rows(ArrayDeque<Long> chosen) throws IOException {
        List<Map<String, Object>> rows = new ArrayList<>();
        if (!chosen.isEmpty()) {
            server.journal().scan(JournalBound.atSeq(chosen.getFirst()), chosen.getLast(), (record, epoch) -> {
                if (record.seq() == chosen.getFirst()) {
                    chosen.remove();
                    rows.add(row(record));
                }
                return !chosen.isEmpty();
            });
        }
        return rows;
    }

    private static Map<String, Object> row(RecordView record) {
        FlowRecord whole = new FlowRecord(Route.NONE).load(record);
        TextBuffer json = new TextBuffer();
        whole.writeValue(json);
        String mark =
                whole.attributes().isChange() ? ChangeHeader.Q_H_OPERATION.of(record) : ErrorAttribute.CODE.of(record);
        return Documents.object(
                "seq",
                record.seq(),
                "stream",
                record.stream(),
                "receivedAt",
                record.receivedAt().iso(),
                "mark",
                requireNonNullElse(mark, ""),
                "value",
                new String(json.array(), 0, Math.min(json.length(), SHOWN_CHARACTERS), UTF_8));
    }

    /** A request's stream and filter. A record for which the filter fails is left out, and the first such failure is kept. */
    private static final class RecordFilter {
        private final FlowRecord candidate = new FlowRecord(Route.NONE);
        private final @Nullable String stream;
        private final @Nullable Evaluator where;
        private String failure = "";

        RecordFilter(Map<String, String> options) {
            String filter = options.get("where");
            this.stream = options.get("stream");
            this.where = filter == null
                    ? null
                    : ReplayQuery.condition("The filter", filter, Scope.REMOTE).compile();
        }

        boolean takes(RecordView record) {
            try {
                return (stream == null || stream.equals(record.stream()))
                        && (where == null || where.test(candidate.load(record)));
            } catch (RecordFault fault) {
                failure = failure.isEmpty() ? "Sequence " + record.seq() + ": " + fault.getMessage() : failure;
                return false;
            }
        }
    }
}
