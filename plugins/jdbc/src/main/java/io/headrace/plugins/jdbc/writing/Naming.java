package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.expression.Expression;
import org.jspecify.annotations.Nullable;

/** Which table a record goes to. */
public record Naming(
        @Setting(
                doc =
                        "The table's name, without its schema. Left out, it is the attribute jdbc.tables, or else the stream.",
                optional = true)
        @Nullable
        Expression table,

        @Setting(
                doc =
                        "Its schema, which for MySQL is a database. Left out, it is the connection's, but in PostgreSQL jdbc.schema if table is left out too.",
                optional = true)
        @Nullable
        Expression schema)
        implements Inlined {}
