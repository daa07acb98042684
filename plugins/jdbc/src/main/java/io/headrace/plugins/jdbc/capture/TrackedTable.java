package io.headrace.plugins.jdbc.capture;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.Operation;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.table.TableName;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a source knows of one of its tables. The source's thread changes it, and any thread may take its {@link #status}. */
public final class TrackedTable {
    /** The rows after this key were read in a later snapshot, so their changes count from that snapshot's place. */
    record Part(List<String> afterKey, long since) {}

    static final long NO_END = Long.MAX_VALUE;

    private static final List<String> COUNTS = List.of("inserts", "deletes", "updates", "truncates", "loaded");
    private static final int LOADED = 4;

    public final TableName name;

    /** Tells the table from an earlier one of the same name. */
    public long id;

    /** The table's definition as of the source's place in the log, in the source's own form, or empty if unknown. */
    public String shape = "";

    /** The changes of the transactions from {@code since} and before {@code until} go to the journal. */
    long since;

    volatile long until;

    /** Whether the journal may have records of the table, so that another load must start with a truncate. */
    boolean isKnown;

    /** For a load that was resumed: the key's columns in order, and where each later snapshot took over. */
    List<String> order = List.of();

    final List<Part> parts = new ArrayList<>();

    /** Who asked for the last load. */
    TableStatus.Reload loadKind = TableStatus.Reload.AUTOMATIC;

    /** How many loads in a row were out of date before they had finished. */
    int spoiledLoads;

    /** When the last automatic loads were asked for, oldest first. */
    final Deque<Long> reloadNanos = new ArrayDeque<>();

    volatile boolean isLoading;
    volatile TableStatus.@Nullable Reload wanted;
    volatile TableStatus.State trouble = TableStatus.State.STREAMING;
    volatile String reason = "";

    /** Why the table cannot be loaded. It is found anew at each start. */
    volatile String problem = "";

    volatile long estimate = -1;

    /** In the order of {@link #COUNTS}. */
    private final AtomicLongArray counts = new AtomicLongArray(COUNTS.size());

    private final AtomicLong lastChangeMicros = new AtomicLong();

    TrackedTable(TableName name) {
        this.name = name;
    }

    static TrackedTable from(StoredDocument stored) {
        TrackedTable table = new TrackedTable(TableName.from(stored));
        table.id = stored.whole("id");
        table.shape = stored.text("shape");
        table.since = stored.whole("since");
        table.until = stored.whole("until");
        table.isLoading = stored.flag("isLoading");
        table.wanted = stored.has("wanted") ? TableStatus.Reload.valueOf(stored.text("wanted")) : null;
        table.loadKind = TableStatus.Reload.valueOf(stored.text("loadKind"));
        table.trouble = TableStatus.State.valueOf(stored.text("trouble"));
        table.reason = stored.text("reason");
        table.order = stored.texts("order");
        stored.objects("parts").forEach(part -> table.parts.add(new Part(part.texts("afterKey"), part.whole("since"))));
        for (int i = 0; i < COUNTS.size(); i++) {
            table.counts.set(i, stored.whole(COUNTS.get(i)));
        }
        table.lastChangeMicros.set(stored.whole("lastChange"));
        return table;
    }

    Map<String, Object> document() {
        Map<String, Object> document = name.document(
                "id",
                id,
                "shape",
                shape,
                "since",
                since,
                "until",
                until,
                "isLoading",
                isLoading,
                "loadKind",
                loadKind.name(),
                "trouble",
                trouble.name(),
                "reason",
                reason,
                "order",
                order,
                "lastChange",
                lastChangeMicros.get(),
                "parts",
                parts.stream()
                        .map(part -> Documents.object("afterKey", part.afterKey, "since", part.since))
                        .toList());
        Optional.ofNullable(wanted).ifPresent(kind -> document.put("wanted", kind.name()));
        document.putAll(counts());
        return document;
    }

    /** Whether the journal is to get the table's changes in the transaction at this place. */
    public boolean isOwed(long place) {
        return since <= place && place < until;
    }

    /** Whether copies are missing changes of the table, so that further findings about it change nothing. */
    public boolean isStale() {
        return wanted != null || trouble != TableStatus.State.STREAMING;
    }

    public boolean isLoading() {
        return isLoading;
    }

    /** Whether some of the table's rows were loaded as they were after this place, and others as they were before. */
    public boolean isTornAt(long place) {
        return !parts.isEmpty() && place < parts.get(parts.size() - 1).since;
    }

    /** Whether both tables were loaded as of one moment, or both are past their loads. */
    public boolean isInStepWith(TrackedTable other) {
        return isLoading == other.isLoading && (!isLoading || since == other.since);
    }

    /** Whether the table was loaded from a snapshot that is later than this place in the log. */
    public boolean wasLoadedAfter(long place) {
        return since > place || isTornAt(place);
    }

    void count(Operation operation, long micros) {
        int index = switch (operation) {
            case INSERT -> 0;
            case DELETE -> 1;
            case UPDATE -> 2;
            case TRUNCATE -> 3;
            case LOAD -> LOADED;
        };
        counts.setRelease(index, counts.getPlain(index) + 1);
        lastChangeMicros.setRelease(Math.max(micros, lastChangeMicros.getPlain()));
    }

    long loaded() {
        return counts.get(LOADED);
    }

    void setLoaded(long rows) {
        counts.set(LOADED, rows);
    }

    TableStatus status(String source) {
        boolean isBlocked = !problem.isEmpty() && wanted != null;
        TableStatus.State state = isBlocked
                ? TableStatus.State.STOPPED
                : isLoading ? TableStatus.State.LOADING : wanted != null ? TableStatus.State.WAITING : trouble;
        Map<String, Object> figures = counts();
        if (isLoading && estimate > 0) {
            figures.put("estimate", estimate);
        }
        if (lastChangeMicros.get() > 0) {
            figures.put(
                    "lastChange",
                    Instant.EPOCH
                            .plus(lastChangeMicros.get(), ChronoUnit.MICROS)
                            .truncatedTo(ChronoUnit.SECONDS));
        }
        return new TableStatus(source, name.toString(), state, isBlocked ? problem : reason, figures);
    }

    private Map<String, Object> counts() {
        Map<String, Object> figures = new LinkedHashMap<>();
        IntStream.range(0, COUNTS.size()).forEach(i -> figures.put(COUNTS.get(i), counts.get(i)));
        return figures;
    }
}
