package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.DatabaseProbe;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** {@code type: sql}. */
public final class SqlTargetType extends Described<SqlTargetType.Config> implements TargetType<SqlTargetType.Config> {
    /** The config of an {@code sql} target. */
    public record Config(
            @Setting(doc = "") Database database,

            @Setting(
                    doc =
                            "The SQL to run for each record, in order. A quoted string with an expression is bound as a parameter. Any other expression must give a number or a plain name.")
            List<Expression> statements,

            @Setting(doc = "Whether to write the events successful-query and failed-query.", fallback = "false")
            boolean events) {
        public Config {
            database.require("PostgreSQL, MySQL, MariaDB or SQLite", Vendor.POSTGRESQL, Vendor.MYSQL, Vendor.SQLITE);
            if (statements.isEmpty()) {
                throw new IllegalArgumentException("statements is empty. List at least one SQL statement.");
            }
            for (int i = 0; i < statements.size(); i++) {
                try {
                    var unused = SqlTemplateParser.parse(statements.get(i), database.vendor());
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException("statements[" + i + "]: " + e.getMessage(), e);
                }
            }
        }
    }

    public SqlTargetType() {
        super(
                "sql",
                Config.class,
                "Runs SQL statements for each record in PostgreSQL, MySQL, MariaDB or SQLite. Exactly once, unless a statement commits by itself.");
    }

    @Override
    public Effects effects(Config config) {
        return new Effects(null, config.events(), Set.of(), null);
    }

    @Override
    public Optional<String> lock(Config config) {
        return config.database().lock();
    }

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(Config config) {
        List<SqlTemplate> templates = config.statements().stream()
                .map(each -> SqlTemplateParser.parse(each, config.database().vendor()))
                .toList();
        return record -> Map.of(
                "statements",
                templates.stream()
                        .map(template -> template.fill(record).shown())
                        .toList());
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new SqlTarget(config, context);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return DatabaseProbe.ofWriter(config.database(), true);
    }
}
