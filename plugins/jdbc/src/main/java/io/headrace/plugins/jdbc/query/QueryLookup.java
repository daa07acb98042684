package io.headrace.plugins.jdbc.query;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.lookup.LookupBackend;
import io.headrace.kit.lookup.LookupTable;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseProbe;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lets the {@code lookup} stage ask a database, with the parts of the record's key as the query's bound values. */
public final class QueryLookup extends Described<QueryLookup.Config> implements LookupBackend<QueryLookup.Config> {
    /** This backend's key in the config of a {@code lookup} stage. */
    public record Config(
            @Setting(doc = "In place of stream: a database query that finds the row.", optional = true) @Nullable
            LookupQuery jdbc) {}

    /** The settings below {@code jdbc}. */
    public record LookupQuery(
            @Setting(doc = "") Database database,

            @Setting(doc = "A query that gives at most one row. It has a ? for each expression in key.")
            String query,

            @Setting(
                    doc = "How long an answer is reused, also one that there is no row. 0s turns the cache off.",
                    fallback = "1m")
            Duration cacheFor,

            @Setting(doc = "The most answers that each of the stage's threads keeps.", fallback = "10000", min = "1")
            int cacheKeys) {
        public LookupQuery {
            if (!query.contains("?")) {
                throw new IllegalArgumentException(
                        "the query has no ? for the key. Write it like SELECT name FROM customers WHERE id = ?");
            }
        }
    }

    public QueryLookup() {
        super("jdbc", Config.class, "Finds rows with a query.");
    }

    @Override
    public LookupTable open(Config config, List<Expression> key, InstantSource clock) {
        return new QueriedTable(requireNonNull(config.jdbc()), key, clock);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        LookupQuery lookup = requireNonNull(config.jdbc());
        return DatabaseProbe.ofQuery(lookup.database(), lookup.query().strip().replaceFirst(";$", ""), List.of());
    }
}
