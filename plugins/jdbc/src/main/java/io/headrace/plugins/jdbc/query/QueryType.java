package io.headrace.plugins.jdbc.query;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseProbe;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code type: jdbc-query}. */
public final class QueryType extends Described<QueryType.Config> implements PollingType<QueryType.Config> {
    /** The config of a {@code jdbc-query} source. */
    public record Config(
            @Setting(doc = "") Database database,

            @Setting(
                    doc = "The SELECT. With offsetColumn, it compares that column with ${OFFSET} and is ordered by it.")
            Query query,

            @Setting(doc = "A column that only rises. Left out, every run reads the whole result.", optional = true)
            @Nullable
            String offsetColumn,

            @Setting(doc = "What ${OFFSET} is in the first run.", optional = true) @Nullable
            String initialOffset,

            @Setting(doc = "How long to wait between runs.", fallback = "10s")
            Duration interval,

            @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
            String stream,

            @Setting(doc = "Whether records get attributes for their tables and column types.", fallback = "true")
            boolean attributes,

            @Setting(doc = "What the names of those attributes start with.", fallback = "jdbc.")
            String attributePrefix) {
        public Config {
            Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
            boolean isIncremental = offsetColumn != null || initialOffset != null || query.offsets() > 0;
            if (isIncremental
                    && (offsetColumn == null || initialOffset == null || query.offsets() == 0 || !query.isOrdered())) {
                throw new IllegalArgumentException(
                        "offsetColumn, initialOffset and a query like SELECT * FROM t WHERE id > ${OFFSET} ORDER BY id go together. Set all three, in rising order, or none.");
            }
            AttributeName.parse(attributePrefix + "tables");
        }
    }

    public QueryType() {
        super("jdbc-query", Config.class, "Runs a query again and again, and takes the rows beyond the last offset.");
    }

    @Override
    public Source create(Config config, Inlet inlet) {
        return new QuerySource(config, inlet);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return DatabaseProbe.ofQuery(
                config.database(),
                config.query().sql(),
                Stream.ofNullable(config.offsetColumn()).toList());
    }
}
