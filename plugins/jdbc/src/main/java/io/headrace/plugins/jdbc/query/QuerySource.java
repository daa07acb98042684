package io.headrace.plugins.jdbc.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.value.FieldType;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.SqlSession;
import io.headrace.plugins.jdbc.SqlSource;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the query at each poll. A run that finds nothing stores nothing, unless it is the first after some that did. */
final class QuerySource extends SqlSource {
    private static final String POSITION = "query";
    private static final String FAILURE = "failure";

    private final QueryType.Config config;

    /** The latest run, whose progress a failure reports. */
    private @Nullable Scan latest;

    private boolean isFirst = true;

    QuerySource(QueryType.Config config, Inlet inlet) {
        super(config.database(), inlet);
        this.config = config;
    }

    @Override
    public Duration pause() {
        return config.interval();
    }

    @Override
    protected boolean fetch() throws SQLException, IOException {
        Scan scan = new Scan(
                inlet,
                config.stream(),
                POSITION,
                Stream.ofNullable(config.offsetColumn()).toList());
        latest = scan;
        SqlSession open = session();
        if (scan.run(
                        open,
                        config.query().sql(),
                        Collections.nCopies(config.query().offsets(), offset(scan)),
                        result -> describe(open, result))
                && (scan.count() > 0 || isFirst)) {
            inlet.addEvent("jdbc-query-success", 1, fields(scan));
            inlet.addEvent("no-more-data", 2, Documents.object("record-count", scan.count()));
            scan.commit();
            if (inlet.position(FAILURE) != null) {
                inlet.forget(FAILURE);
            }
        }
        isFirst = false;
        return false;
    }

    /** A failure that goes on is one event. The rows that were not yet stored are read again. */
    @Override
    protected IOException failure(SQLException cause) throws IOException {
        IOException failure = super.failure(cause);
        StoredDocument known = inlet.position(FAILURE);
        String error = String.valueOf(failure.getMessage());
        if (known == null || !known.text("error").equals(error)) {
            Map<String, Object> fields = fields(requireNonNull(latest));
            fields.put("error", error);
            inlet.discard();
            inlet.addEvent("jdbc-query-failure", 1, fields);
            inlet.commit(FAILURE, Documents.object("error", error));
        }
        return failure;
    }

    private Offset offset(Scan scan) {
        String initial = requireNonNullElse(config.initialOffset(), "");
        return !scan.offsets().isEmpty()
                ? scan.offsets().get(0)
                : config.database().vendor() == Vendor.SQLITE && !initial.matches("[-\\d.]+")
                        ? new Offset(FieldType.STRING, initial)
                        : Offset.guess(initial);
    }

    private Map<String, Object> fields(Scan scan) {
        return Documents.object(
                "query",
                config.query(),
                "timestamp",
                System.currentTimeMillis(),
                "rows",
                scan.count(),
                "offset",
                offset(scan).text());
    }

    private Map<String, String> describe(SqlSession open, QueryResult result) throws SQLException {
        Map<String, String> attributes = new LinkedHashMap<>();
        if (config.attributes()) {
            result.describe(config.attributePrefix(), attributes);
            Products.describe(open, attributes);
        }
        return attributes;
    }
}
