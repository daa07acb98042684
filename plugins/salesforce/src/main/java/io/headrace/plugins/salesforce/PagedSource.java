package io.headrace.plugins.salesforce;

import io.headrace.engine.source.Inlet;
import io.headrace.kit.json.JsonSpan;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Reads through the REST API, with a new query for each page. Following Salesforce's cursor would take as many requests,
 * and a cursor can expire.
 */
final class PagedSource extends QuerySource {
    /** The most rows that Salesforce puts in one answer. */
    private static final int MAX_PAGE_ROWS = 2000;

    private boolean hasBacklog;

    PagedSource(QuerySourceType.Config config, RestApi api, Inlet inlet) throws IOException {
        super(config, api, inlet);
    }

    @Override
    boolean read() throws IOException {
        int limit = Math.min(config.pageSize(), MAX_PAGE_ROWS);
        Instant bound = query.bound();
        JsonSpan page = query.run(query.ordered(last, bound) + " LIMIT " + limit);
        List<JsonSpan> rows = new ArrayList<>();
        page.get("records").forEachElement(rows::add);
        for (int i = 0; i < rows.size(); i++) {
            Map<String, JsonSpan> members = membersOf(rows.get(i));
            addRow(name -> valueAt(members, name), bound);
            if (inlet.isFull() || i == rows.size() - 1) {
                commit(last.toPosition());
            }
        }
        // Salesforce cuts a page of wide rows short.
        hasBacklog = rows.size() == limit || page.get("done").text().equals("false");
        return hasBacklog;
    }

    @Override
    Duration pauseAfterRead() {
        return hasBacklog ? Duration.ZERO : config.interval();
    }

    /** The fields of a related row are nested, and the whole of that row may be null. */
    private static JsonSpan valueAt(Map<String, JsonSpan> members, String path) {
        int dot = path.indexOf('.');
        JsonSpan value = members.getOrDefault(dot < 0 ? path : path.substring(0, dot), JsonSpan.of("null"));
        return dot < 0 ? value : valueAt(membersOf(value), path.substring(dot + 1));
    }
}
