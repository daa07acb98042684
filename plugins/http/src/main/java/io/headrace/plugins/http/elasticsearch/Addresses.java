package io.headrace.plugins.http.elasticsearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.Value;
import io.headrace.kit.Digests;
import io.headrace.kit.PercentEncoding;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Says where a record's document goes. The forms of the ids must never change, because a rewind finds by them the
 * documents that an earlier release wrote. For one thread.
 */
final class Addresses {
    /** The server's limit. It fails a whole request for one longer id. */
    private static final int MAX_ID_BYTES = 512;

    private static final int PREFIX_CHARS = 12;

    /** Bounds {@link #tablesByIndex}. Indexes beyond this many are not watched. */
    private static final int MAX_WATCHED_INDEXES = 10_000;

    private final ElasticsearchType.Config config;
    private final Consumer<String> warn;
    private final Value scratch = new Value();
    private final TableRows rows;
    private final @Nullable Evaluator index;
    private final @Nullable Evaluator id;
    private final @Nullable Evaluator routing;
    private final @Nullable Evaluator pipeline;
    private final boolean usesKeys;
    private final String idPrefix;

    /** The table whose keys are an index's ids. It is empty once a second table has been reported. */
    private final Map<String, String> tablesByIndex = new HashMap<>();

    private @Nullable String checkedIndex;

    /** {@code owner} tells this target from every other, on any server. */
    Addresses(ElasticsearchType.Config config, TableRows rows, String owner, Consumer<String> warn) {
        this.config = config;
        this.warn = warn;
        this.rows = rows;
        this.index = compile(config.index());
        this.id = compile(config.documentId());
        this.routing = compile(config.routing());
        this.pipeline = compile(config.pipeline());
        this.usesKeys = !config.dataStream();
        this.idPrefix = hash(owner).substring(0, PREFIX_CHARS);
    }

    DocumentAddress of(FlowRecord record) {
        String name = indexOf(record);
        return new DocumentAddress(name, idOf(record, name), text(routing, record));
    }

    /** What a record with this operation code does. Throws a {@link RecordFault} if the record cannot do that. */
    BulkAction actionOf(FlowRecord record, String code) {
        BulkAction action = config.dataStream()
                ? BulkAction.CREATE
                : code.isEmpty() ? config.defaultOperation() : BulkAction.of(code);
        if (action != BulkAction.DELETE && record.fields().json().array()[0] != '{') {
            throw new RecordFault(
                    "ELASTICSEARCH_NOT_A_MAP",
                    "The record is not a map, so it cannot be a document. Put it in a field with an expression stage.");
        }

        if ((action == BulkAction.UPDATE || action == BulkAction.DELETE) && isByPosition(record)) {
            throw new RecordFault(
                    "ELASTICSEARCH_ID",
                    "The record has no key by which to " + action.word
                            + " a document. Set documentId, or name the table's key in the source.");
        }
        return action;
    }

    /** A record's index and operation, and its id unless that is its place in the journal. */
    Map<String, Object> describe(FlowRecord record) {
        String code = record.attribute(Operation.ATTRIBUTE, scratch).string().strip();
        if (code.equals(Operation.TRUNCATE.code())) {
            return Documents.object("index", indexOf(record), "operation", "truncate");
        }
        String operation = actionOf(record, code).name().toLowerCase(Locale.ROOT);
        DocumentAddress address = of(record);
        Map<String, Object> facts = Documents.object("index", address.index(), "operation", operation);
        if (!isByPosition(record)) {
            facts.put("id", address.id());
        }
        return facts;
    }

    String indexOf(FlowRecord record) {
        String name;
        if (index != null) {
            name = text(index, record);
        } else {
            String table = rows.table(record);
            name = (table.isEmpty() ? record.stream() : table).toLowerCase(Locale.ROOT);
        }
        if (!name.equals(checkedIndex)) {
            checkedIndex = DocumentAddress.requireIndex(name);
        }
        return name;
    }

    /** Empty if there is none. */
    String pipelineOf(FlowRecord record) {
        return text(pipeline, record);
    }

    /** Whether the record's id is its place in the journal, which no other record has. */
    boolean isByPosition(FlowRecord record) {
        return id == null && !(usesKeys && rows.hasKey(record));
    }

    private String idOf(FlowRecord record, String indexName) {
        if (isByPosition(record)) {
            // A redriven record keeps its sequence. The time tells it from one that had that before the journal was
            // restored.
            return idPrefix + "-" + record.seq() + record.part() + "-"
                    + Long.toString(record.receivedAt().micros(), Character.MAX_RADIX);
        }
        if (id == null) {
            watchForSharing(indexName, rows.qualifiedTable(record));
            List<String> key = rows.key(record);
            String joined = key.size() == 1
                    ? key.get(0)
                    : key.stream().map(PercentEncoding::forUrl).collect(Collectors.joining(":"));
            return fits(joined) ? joined : hash(joined);
        }
        String chosen = text(id, record);
        if (!fits(chosen)) {
            throw new RecordFault(
                    "ELASTICSEARCH_ID",
                    "documentId is " + (chosen.isEmpty() ? "empty" : "over " + MAX_ID_BYTES + " bytes")
                            + " for this record. Change the expression, or filter such records out.");
        }
        return chosen;
    }

    private void watchForSharing(String indexName, String table) {
        String first = tablesByIndex.size() < MAX_WATCHED_INDEXES ? tablesByIndex.putIfAbsent(indexName, table) : null;
        if (first != null && !first.isEmpty() && !first.equals(table)) {
            tablesByIndex.put(indexName, "");
            warn.accept("the tables " + Names.quote(first) + " and " + Names.quote(table) + " share the index "
                    + Names.quote(indexName)
                    + ", so rows with equal keys overwrite each other. Put the table into index or documentId.");
        }
    }

    private static boolean fits(String id) {
        return !id.isEmpty() && id.getBytes(UTF_8).length <= MAX_ID_BYTES;
    }

    private static String hash(String text) {
        return HexFormat.of().formatHex(Digests.sha256().digest(text.getBytes(UTF_8)));
    }

    private static String text(@Nullable Evaluator setting, FlowRecord record) {
        return setting == null ? "" : setting.evaluate(record).stringAsWritten();
    }

    /** The current time is the record's receive time, so that a retry goes to the same place. */
    private static @Nullable Evaluator compile(@Nullable Expression expression) {
        return expression == null ? null : expression.compile().forLayout(ZoneOffset.UTC);
    }
}
