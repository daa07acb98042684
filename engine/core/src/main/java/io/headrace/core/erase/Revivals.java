package io.headrace.core.erase;

import io.headrace.core.journal.JournalBound;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.journal.SeqSet;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Value;
import io.headrace.kit.record.TableAttributes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds the rows that a rewind would bring back, because their delete is erased and an earlier change of theirs is not. */
final class Revivals {
    private static final AttributeName KEY = new AttributeName(TableAttributes.KEY);
    private static final List<AttributeName> TABLE = Stream.of(
                    TableAttributes.DATABASE, TableAttributes.SCHEMA, TableAttributes.TABLE)
            .map(AttributeName::new)
            .toList();

    /** {@code key} is empty if the record does not say which columns are the key, and then it stands for any row of its table. */
    private record TableRow(String stream, List<String> table, List<String> key) {}

    private final Value scratch = new Value();
    private final Map<TableRow, Long> lastDeletes = new HashMap<>();
    private final Set<String> streams = new HashSet<>();
    private final Map<String, List<FieldPath>> keyColumns = new HashMap<>();

    void noteErased(FlowRecord record) {
        if (Operation.of(record, scratch) == Operation.DELETE && !Names.isReserved(record.stream())) {
            lastDeletes.put(rowOf(record), record.seq());
            streams.add(record.stream());
        }
    }

    /** For each stream that has any, the sequences of the erased deletes whose rows a rewind would bring back. */
    Map<String, SeqSet> find(JournalReader journal, SeqSet removed) throws IOException {
        Set<TableRow> revived = new HashSet<>();
        FlowRecord record = new FlowRecord(Route.NONE);
        if (!streams.isEmpty()) {
            journal.scan(JournalBound.START, journal.durableSeq(), streams::contains, (stored, epoch) -> {
                TableRow row = rowOf(record.load(stored));
                Long deleteSeq = lastDeletes.get(row);
                if (deleteSeq != null && !removed.contains(stored.seq())) {
                    if (stored.seq() < deleteSeq && Operation.of(record, scratch) != Operation.DELETE) {
                        revived.add(row);
                    } else if (!row.key().isEmpty()) {
                        revived.remove(row);
                    }
                }
                return true;
            });
        }
        Map<String, SeqSet> found = new TreeMap<>();
        revived.forEach(row ->
                found.computeIfAbsent(row.stream(), unused -> new SeqSet()).add(lastDeletes.getOrDefault(row, 0L)));
        return found;
    }

    private TableRow rowOf(FlowRecord record) {
        List<String> key = new ArrayList<>();
        try {
            for (FieldPath column :
                    keyColumns.computeIfAbsent(record.attribute(KEY, scratch).string(), Revivals::columnsOf)) {
                key.add(record.fields().get(column, scratch) ? scratch.string() : "");
            }
        } catch (RecordFault tooLarge) {
            key.clear();
        }
        return new TableRow(
                record.stream(),
                TABLE.stream()
                        .map(name -> record.attribute(name, scratch).string())
                        .toList(),
                key);
    }

    private static List<FieldPath> columnsOf(String specification) {
        try {
            return Documents.read(specification).keySet().stream()
                    .map(FieldPath.ROOT::child)
                    .toList();
        } catch (IOException notJson) {
            return List.of();
        }
    }
}
