package io.headrace.plugins.salesforce;

import io.headrace.engine.format.Item;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.JsonSpan;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Turns an object's rows into records, however they are fetched. Both ways share one position, so a config can change between them. */
abstract class QuerySource extends OrgSource {
    final QuerySourceType.Config config;
    final RestApi api;
    final ObjectQuery query;
    private final Map<String, String> shared;
    private final Item item = new Item();

    /** The last row that was added. */
    RowKey last;

    QuerySource(QuerySourceType.Config config, RestApi api, Inlet inlet) throws IOException {
        super(inlet, config.stream(), "query", api.session().orgId(), config.object(), config.offsetField());
        this.config = config;
        this.api = api;
        this.query = new ObjectQuery(config, api);
        this.shared = Map.of("salesforce.sobjectType", query.object());
        StoredDocument stored = stored();
        this.last = stored == null || stored.text("id").isEmpty() ? query.start() : RowKey.from(stored);
    }

    /** Adds a row of a query with this bound. {@code row} gives the value of each column by its name. */
    final void addRow(Function<String, JsonSpan> row, Instant bound) throws IOException {
        RowKey key = query.keyOf(row);
        if (query.isPast(key, bound)) {
            return;
        }
        item.clear().value.append('{');
        for (Column column : query.columns()) {
            JsonText.quote(column.name(), Trees.separate(item.value, 1)).append(':');
            item.enter(0, Item.step(column.name()));
            column.write(row.apply(column.name()), config.fieldAttributes(), item);
        }
        item.value.append('}');
        add(shared, item, query.object() + " " + key.id());
        last = key;
    }

    static Map<String, JsonSpan> membersOf(JsonSpan row) {
        Map<String, JsonSpan> members = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        row.forEachMember(members::put);
        return members;
    }
}
