package io.headrace.plugins.iceberg.files;

import static java.util.Objects.requireNonNull;

import io.headrace.plugins.iceberg.rows.Columns;
import io.headrace.plugins.iceberg.rows.Moment;
import io.headrace.plugins.iceberg.rows.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.StructLikeMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Changes that wait in the heap, so that a row that changes often is written once, and each old file is read once for many
 * changes. For one thread at a time.
 */
public final class PendingRows {
    /** Plain rows of an unpartitioned table gain nothing from waiting, and are cheapest to collect while they are young. */
    private static final int APPEND_ROWS = 512;

    /** What a key, its entry and its version take beside the row. */
    private static final int ENTRY_BYTES = 120;

    /**
     * A row that is to be written.
     *
     * @param source the key of the stored row that has its unsent values, or null if it has none
     * @param end when the version ended, if it is an old one of a history table
     */
    private record Version(
            Row row, @Nullable RowKey source, @Nullable Moment end) {}

    /** Changes the first stored or added row that has certain values, or with {@code isAll} every one. */
    private record Search(int rowsBefore, boolean isAll, StoredRows.Outcome outcome) {}

    /** The searches that compare the same columns, by their values. */
    @SuppressWarnings("ArrayRecordComponent") // Searches are never compared.
    private record Searches(int[] indexes, StructLikeMap<List<Search>> byValues) {
        Row valuesOf(Row row) {
            Row values = new Row(indexes.length);
            Arrays.setAll(values.values, i -> row.values[indexes[i]]);
            return values;
        }
    }

    /** Whether an update that lacked some columns has found no row to take them from. */
    public boolean hasMissedRow;

    /** Whether a change has removed or replaced a row. */
    public boolean hasRemovedRow;

    private final StoredRows stored;
    private final Map<RowKey, @Nullable Version> byKey = new LinkedHashMap<>();
    private final List<Version> ended = new ArrayList<>();
    private final List<Row> added = new ArrayList<>();
    private final Map<List<Integer>, Searches> searches = new HashMap<>();
    private long bytes;

    public PendingRows(StoredRows stored) {
        this.stored = stored;
    }

    public long heapBytes() {
        return bytes;
    }

    /** Adds a row to a table without a key. */
    public void add(Row row) throws IOException {
        added.add(row);
        bytes += row.heapBytes();
        if (added.size() >= APPEND_ROWS && searches.isEmpty() && !stored.isPartitioned()) {
            spill();
        }
    }

    /** Puts a row in the place of the one with the old key, which supplies its unsent values. */
    public void put(RowKey oldKey, RowKey key, Row row, Moment when) {
        Version old = take(oldKey, when, !row.isWhole());
        if (!key.equals(oldKey)) {
            take(key, when, false);
        }
        hasMissedRow |= old == null && !row.isWhole();
        row.fill(old == null ? null : old.row);
        byKey.put(key, new Version(row, old == null || row.isWhole() ? null : old.source, null));
        bytes += row.heapBytes();
    }

    public void remove(RowKey key, Moment when) {
        take(key, when, false);
    }

    /** Removes one row that has the values that {@code old} has, apart from its unsent ones. */
    public void removeLike(Row old, Moment when) {
        search(old, new Search(added.size(), false, removal(when)));
    }

    /** Removes all rows that have those values. */
    public void removeAllLike(Row old, Moment when) throws IOException {
        if (!added.isEmpty() || !byKey.isEmpty()) {
            spill();
        }
        search(old, new Search(0, true, removal(when)));
    }

    /** Gives all rows that have those values the ones that {@code now} has, apart from its unsent ones. */
    public void updateAllLike(Row old, Row now) throws IOException {
        spill();
        search(old, new Search(0, true, row -> now.copy().fill(row)));
        spill();
    }

    /** Moves everything into files. */
    public void spill() throws IOException {
        List<@Nullable Row> rows = new ArrayList<>(added);
        if (!searches.isEmpty()) {
            runSearches(rows);
        }
        if (!byKey.isEmpty()) {
            writeKeyed();
        }
        for (Row row : rows) {
            if (row != null) {
                stored.add(row);
            }
        }
        stored.writeBatch();
        added.clear();
        bytes = 0;
    }

    /** Takes a key's row out of the table. Returns it, unless it is stored and not needed. A stored row has only unsent values. */
    private @Nullable Version take(RowKey key, Moment when, boolean isNeeded) {
        Columns columns = stored.columns();
        boolean isPending = byKey.containsKey(key);
        Version old = byKey.put(key, null);
        hasRemovedRow |= isPending;
        bytes += isPending ? 0 : ENTRY_BYTES;
        if (!isPending && (isNeeded || columns.keepsHistory())) {
            old = new Version(columns.blank(true), key, null);
        }
        if (old != null && columns.keepsHistory()) {
            ended.add(new Version(old.row, old.source, when));
            bytes += ENTRY_BYTES;
        } else if (isPending && old != null) {
            bytes -= old.row.heapBytes();
        }
        return old;
    }

    private void writeKeyed() throws IOException {
        Map<RowKey, LiveFile.Place> places = new HashMap<>();
        for (RowKey key : byKey.keySet()) {
            LiveFile.Place place = stored.find(key);
            if (place != null) {
                place.file().delete(place.row());
                places.put(key, place);
                hasRemovedRow = true;
            }
        }
        Map<LiveFile, Map<Integer, List<Version>>> toFill = new HashMap<>();
        byKey.values().stream().filter(Objects::nonNull).forEach(ended::add);
        for (Version version : ended) {
            LiveFile.Place place = version.source == null ? null : places.get(version.source);
            if (place != null) {
                toFill.computeIfAbsent(place.file(), unused -> new HashMap<>())
                        .computeIfAbsent(place.row(), unused -> new ArrayList<>())
                        .add(version);
            } else if (version.end == null || version.row.values[stored.columns().positionIndex] != Row.UNSENT) {
                hasMissedRow |= version.source != null;
                write(version, null);
            }
        }
        byKey.clear();
        ended.clear();
        if (toFill.keySet().stream().anyMatch(file -> file.data == null)) {
            stored.finishFiles();
        }
        for (Map.Entry<LiveFile, Map<Integer, List<Version>>> each : toFill.entrySet()) {
            RoaringBitmap wanted = new RoaringBitmap();
            each.getValue().keySet().forEach(wanted::add);
            stored.parquet.fetch(each.getKey(), wanted, (position, old) -> {
                for (Version version : requireNonNull(each.getValue().remove(position))) {
                    write(version, old);
                }
            });
        }
    }

    private void write(Version version, @Nullable Row old) throws IOException {
        Row row = version.row.fill(old);
        stored.add(version.end == null ? row : requireNonNull(stored.columns().ended(row, version.end)));
    }

    private StoredRows.Outcome removal(Moment when) {
        Columns columns = stored.columns();
        return columns.keepsHistory() ? row -> columns.ended(row, when) : StoredRows.Outcome.REMOVAL;
    }

    private void search(Row old, Search search) {
        stored.requireReadable();
        List<Types.NestedField> fields = stored.columns().schema.columns();
        List<Integer> sent = IntStream.range(0, fields.size())
                .filter(i -> old.values[i] != Row.UNSENT)
                .boxed()
                .toList();
        Searches alike = searches.computeIfAbsent(
                sent,
                unused -> new Searches(
                        sent.stream().mapToInt(Integer::intValue).toArray(),
                        StructLikeMap.create(Types.StructType.of(
                                sent.stream().map(fields::get).toList()))));
        alike.byValues
                .computeIfAbsent(alike.valuesOf(old), unused -> new ArrayList<>())
                .add(search);
        bytes += ENTRY_BYTES + old.heapBytes();
        hasRemovedRow = true;
    }

    /** The added rows are searched first, since that may spare the reading of the whole table. */
    private void runSearches(List<@Nullable Row> rows) throws IOException {
        for (int i = 0; i < rows.size(); i++) {
            StoredRows.Outcome outcome = outcomeOf(added.get(i), i);
            if (outcome != null) {
                rows.set(i, outcome.of(added.get(i)));
            }
        }
        Columns columns = stored.columns();
        int[] compared = searches.values().stream()
                .filter(alike -> !alike.byValues.isEmpty())
                .flatMapToInt(alike -> IntStream.of(alike.indexes))
                .toArray();
        if (compared.length > 0) {
            stored.change(
                    IntStream.concat(IntStream.of(compared), IntStream.of(columns.validTo))
                            .filter(index -> index >= 0)
                            .distinct()
                            .toArray(),
                    row -> columns.isCurrent(row) ? outcomeOf(row, -1) : null);
        }
        searches.clear();
    }

    /** Finds the first search that came after a row and matches it. {@code number} is the row's among the added ones, or -1. */
    private StoredRows.@Nullable Outcome outcomeOf(Row row, int number) {
        for (Searches alike : searches.values()) {
            Row values = alike.valuesOf(row);
            List<Search> matching = alike.byValues.getOrDefault(values, List.of());
            for (int i = 0; i < matching.size(); i++) {
                Search search = matching.get(i);
                if (search.rowsBefore > number) {
                    if (!search.isAll) {
                        matching.remove(i);
                    }
                    if (matching.isEmpty()) {
                        alike.byValues.remove(values);
                    }
                    return search.outcome;
                }
            }
        }
        return null;
    }
}
