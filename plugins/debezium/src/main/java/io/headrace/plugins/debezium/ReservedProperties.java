package io.headrace.plugins.debezium;

import io.headrace.engine.Names;
import java.util.List;

/** The properties of Debezium's that a config may not set. */
final class ReservedProperties {
    private record Rule(String names, String causeAndFix) {}

    private static final List<Rule> RULES = List.of(
            new Rule("connector\\.class", "Set 'connector' instead."),
            new Rule("database\\.hostname", "Set 'host' instead."),
            new Rule("database\\.port", "Set 'port' instead."),
            new Rule("database\\.(dbname|names)", "Set 'database' instead."),
            new Rule("(database|mongodb)\\.user", "Set 'user' instead."),
            new Rule("(database|mongodb)\\.password", "Set 'password' instead."),
            new Rule("(table|collection)\\.(in|ex)clude\\.list", "Set 'tables' and 'exclude' instead."),
            new Rule("snapshot\\.mode.*", "Set 'fullLoad' or 'reload' instead."),
            new Rule(
                    "name|topic\\..*|offset\\..*|tasks\\.max|slot\\.drop\\.on\\.stop|lsn\\.flush\\.mode|flush\\.lsn\\.source"
                            + "|internal\\.slot\\..*|schema\\.history\\.internal(?!\\.(store\\.only|skip\\.unparseable)\\.).*"
                            + "|include\\.schema\\.changes|provide\\.transaction\\.metadata|transaction\\.metadata\\.factory"
                            + "|heartbeat\\.interval\\.ms|signal\\..*|notification\\..*|headrace\\..*",
                    "It would break the offsets and schema history that Headrace stores. Remove it."),
            new Rule(
                    "errors\\.max\\.retries|connect\\.keep\\.alive|custom\\.metric\\.tags",
                    "Headrace watches the connection, and reconnects from its stored offset. Remove it."),
            new Rule(
                    "transforms.*|predicates.*|tombstones\\.on\\.delete|sourceinfo\\.struct\\.maker"
                            + "|unavailable\\.value\\.placeholder|(column|datatype)\\.propagate\\.source\\.type",
                    "Headrace needs Debezium's events as they are. Remove it, and change records with a flow's stages."));

    private ReservedProperties() {}

    /** Throws an {@link IllegalArgumentException} if the property is one of them. */
    static void refuse(String property) {
        for (Rule rule : RULES) {
            if (property.matches(rule.names)) {
                throw new IllegalArgumentException(
                        "'properties' cannot have " + Names.quote(property) + ". " + rule.causeAndFix);
            }
        }
    }
}
