package io.headrace.plugins.jdbc.query;

import static java.util.Objects.requireNonNullElse;

import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.TableName;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The attributes that StreamSets gives the records of some databases. */
final class Products {
    private static final Pattern ORACLE_SCHEMAS = Pattern.compile(
            "SYS|SYSTEM|XDB|OUTLN|DBSNMP|ORDDATA|DBSFWUSER|GSMADMIN_INTERNAL|(APPQOS|AUD|CTX|DV|LBAC|MD|OJVM|OLAP|ORD|WM)SYS");
    private static final Pattern DB2_SCHEMAS = Pattern.compile("SYS.*|NULLID|SQLJ");
    private static final Pattern HANA_SCHEMAS = Pattern.compile("SYS|SYS_DATABASES|_SYS_.*");

    private Products() {}

    /** Whether a table belongs to the database itself, or lies in Oracle's recycle bin. No pattern matches those. */
    static boolean isItsOwn(String product, TableName name) {
        return product.equals("Oracle")
                ? ORACLE_SCHEMAS.matcher(name.schema()).matches()
                        || name.table().startsWith("BIN$")
                : product.startsWith("DB2")
                        ? DB2_SCHEMAS.matcher(name.schema()).matches()
                        : product.equals("HDB")
                                && HANA_SCHEMAS.matcher(name.schema()).matches();
    }

    /** The statements of these drivers take no java.time value, and their databases read a time from text. */
    static boolean bindsTimesAsText(String product) {
        return product.startsWith("DB2") || product.equals("Snowflake");
    }

    /** Adds to those that name a record's table. */
    static void describe(SqlSession session, Map<String, String> attributes) throws SQLException {
        Map<String, String> client = new TreeMap<>();
        if (session.product().equals("HDB")) {
            Properties properties = session.connection.getClientInfo();
            properties.stringPropertyNames().forEach(name -> client.put(name, properties.getProperty(name)));
        }
        describe(session.product(), requireNonNullElse(session.connection.getCatalog(), ""), client, attributes);
    }

    /** {@code product} is the driver's name for its database. */
    static void describe(String product, String database, Map<String, String> client, Map<String, String> attributes) {
        attributes.put(
                TableAttributes.VENDOR,
                product.startsWith("DB2") ? "DB2" : product.equals("HDB") ? "SAP HANA" : product);
        client.forEach((name, value) -> attributes.put("SapHANA." + name, value));
        if (product.equals("Snowflake")) {
            attributes.put("snowflake.db", database);
            attributes.put("snowflake.schema", attributes.getOrDefault(TableAttributes.SCHEMA, ""));
            attributes.put("snowflake.table", attributes.getOrDefault(TableAttributes.TABLE, ""));
        }
    }
}
