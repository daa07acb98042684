package io.headrace.plugins.http.elasticsearch;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.record.TableAttributes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns records into bulk items, sends those at each flush, and then commits its position to the journal. After a
 * failure the items since the last commit are sent again, in order and with the same ids, which leaves the same documents.
 */
final class ElasticsearchTarget implements Target.Paced {
    private final ElasticsearchType.Config config;
    private final TargetContext context;
    private final TableRows rows = new TableRows();
    private final BulkItem.Maker items = new BulkItem.Maker();
    private final Value scratch = new Value();
    private final Addresses addresses;
    private final BulkSender sender;
    private final IndexCalls calls;
    private final SendNotes notes;
    private final List<BulkItem> gathered = new ArrayList<>();
    private final List<Refusal> refusals = new ArrayList<>();
    private long gatheredBytes;
    private int uncommitted;
    private boolean hasMoved;
    private boolean hasWarnedOfSwaps;

    /** The first position since the last commit that the server has refused. */
    private long firstRefused = Long.MAX_VALUE;

    ElasticsearchTarget(ElasticsearchType.Config config, TargetContext context) {
        this.config = config;
        this.context = context;
        Nodes nodes = new Nodes(config.access());
        this.addresses = new Addresses(
                config,
                rows,
                String.join("/", context.journalId(), context.flowIds().get(0), context.id()),
                context::warn);
        this.sender = new BulkSender(config, nodes, context);
        this.calls = new IndexCalls(nodes);
        this.notes = new SendNotes(context);
    }

    @Override
    public @Nullable Progress stored() {
        return context.committed();
    }

    @Override
    public void write(FlowRecord record) throws IOException {
        String code = record.attribute(Operation.ATTRIBUTE, scratch).string().strip();
        if (code.equals(Operation.TRUNCATE.code())) {
            truncate(record);
            return;
        }
        BulkAction action = addresses.actionOf(record, code);
        DocumentAddress address = addresses.of(record);
        if (action == BulkAction.DELETE) {
            gather(items.delete(record, address));
        } else if (record.attributes().isChange() && !config.dataStream()) {
            writeChange(record, action, address);
        } else if (action == BulkAction.UPDATE || action == BulkAction.MERGE) {
            gather(items.partial(record, action, address, record.fields().json()));
        } else {
            BulkItem item = items.whole(record, action, address, addresses.pipelineOf(record));
            item.mayHaveLanded = addresses.isByPosition(record) || notes.mayHaveCreated(record.position());
            gather(item);
        }
    }

    /** Makes the document equal to the row whether or not it exists, so that a rewind or a second load is harmless. */
    private void writeChange(FlowRecord record, BulkAction action, DocumentAddress address) throws IOException {
        Operation captured = Operation.of(record, scratch);
        boolean isNew = captured == Operation.INSERT || captured == Operation.LOAD;
        boolean isWhole =
                (isNew && (action == BulkAction.CREATE || action == BulkAction.INDEX)) || rows.isWhole(record);
        FlowRecord former = rows.withOldKey(record);
        DocumentAddress old = former == null ? address : addresses.of(former);
        if (!old.equals(address)) {
            warnOfSwaps(record);
        }
        if (isWhole) {
            BulkItem item = items.whole(record, BulkAction.INDEX, address, addresses.pipelineOf(record));
            if (!old.equals(address)) {
                gather(items.delete(record, old)); // First, since two routing values can lead to one shard.
            }
            gather(item);
        } else if (old.equals(address)) {
            gather(items.columns(record, address, record.fields().json()));
        } else if (!notes.isApplied(record.position())) {
            move(record, old, address);
        }
    }

    /**
     * Moves a row to a new key, with the columns that only its old document has. Once that is deleted, repeating an
     * earlier or a later write could lose them. So the earlier ones are noted as applied, and a commit follows.
     */
    private void move(FlowRecord record, DocumentAddress from, DocumentAddress to) throws IOException {
        send();
        notes.noteApplied(Math.min(firstRefused, record.position()) - 1);
        TextBuffer row = overlay(calls.read(from), record.fields().json());
        if (from.index().equals(to.index()) && from.id().equals(to.id())) {
            gather(items.delete(record, from)); // Only the routing differs, so the two may be one document.
            gather(items.columns(record, to, row));
        } else {
            int refused = refusals.size();
            gather(items.columns(record, to, row));
            send();
            if (refusals.size() == refused) { // Otherwise a redrive will need the old document.
                gather(items.delete(record, from));
            }
        }
        hasMoved = true;
    }

    private static TextBuffer overlay(JsonSpan document, TextBuffer row) {
        Map<String, JsonSpan> columns = new LinkedHashMap<>();
        document.forEachMember(columns::put);
        new JsonSpan(row.array(), 0, row.length()).forEachMember(columns::put);
        TextBuffer out = new TextBuffer().append('{');
        columns.forEach((name, value) ->
                value.write(JsonText.quote(name, Trees.separate(out, 1)).append(':')));
        return out.append('}');
    }

    private void warnOfSwaps(FlowRecord record) {
        if (!hasWarnedOfSwaps && rows.isKeyDeferrable(record)) {
            hasWarnedOfSwaps = true;
            context.warn(
                    "a deferrable key of " + Names.quote(rows.qualifiedTable(record))
                            + " has changed. If rows took each other's keys, documents are missing until you reload the table.");
        }
    }

    private void truncate(FlowRecord record) throws IOException {
        if (config.dataStream() || config.onTruncate() == ElasticsearchType.OnTruncate.IGNORE) {
            return;
        }
        String index = addresses.indexOf(record);
        boolean isTablesOwn = !rows.table(record).isEmpty()
                && (config.index() == null || config.index().toString().contains(TableAttributes.TABLE));
        if (config.onTruncate() == null && !isTablesOwn) {
            throw new RecordFault(
                    "ELASTICSEARCH_TRUNCATE",
                    "A table was truncated or is being loaded, and the index " + Names.quote(index)
                            + " may hold other documents too."
                            + " Set onTruncate to delete if it holds only this table, and otherwise to ignore.");
        }
        if (!notes.isApplied(record.position())) {
            send();
            calls.empty(index);
        }
    }

    private void gather(BulkItem item) {
        if (!notes.isApplied(item.position)) {
            gathered.add(item);
            gatheredBytes += item.lines.length;
            uncommitted++;
        }
    }

    private void send() throws IOException {
        notes.beforeCreating(gathered.stream()
                .filter(item -> item.action == BulkAction.CREATE && !item.mayHaveLanded)
                .mapToLong(item -> item.position)
                .max()
                .orElse(0));
        sender.send(gathered, refusals);
        refusals.forEach(refusal -> firstRefused = Math.min(firstRefused, refusal.position()));
        gathered.clear();
        gatheredBytes = 0;
    }

    @Override
    public boolean isFull() {
        return hasMoved
                || uncommitted >= config.batchSize()
                || gatheredBytes >= config.batchBytes().bytes();
    }

    @Override
    public Duration commitInterval() {
        return Duration.ZERO;
    }

    @Override
    public List<Refusal> flush() throws IOException {
        send();
        // Retries settle records out of order, and both items of a key change can be refused.
        Map<String, Refusal> byRecord = new LinkedHashMap<>();
        refusals.sort(Comparator.comparingLong(Refusal::position));
        refusals.forEach(refusal -> byRecord.put(refusal.position() + refusal.part(), refusal));
        refusals.clear();
        return List.copyOf(byRecord.values());
    }

    @Override
    public void commit(Progress through, boolean last) throws IOException {
        context.commit(through);
        uncommitted = 0;
        hasMoved = false;
        firstRefused = Long.MAX_VALUE;
    }
}
