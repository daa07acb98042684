package io.headrace.plugins.jdbc.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.value.FieldType;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.testkit.LocalServer;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.UUID;
import oracle.jdbc.OracleTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Oracle, Db2 and SAP HANA cannot be installed, so these tests use the drivers' constants and H2's compatibility modes. */
class OtherDatabasesTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void oraclesOwnTypeCodesAndScalesAreKnown() throws SQLException {
        assertThat(type(OracleTypes.TIMESTAMPTZ, "TIMESTAMP WITH TIME ZONE", 0, 6)
                        .fieldType())
                .isEqualTo(FieldType.ZONED_DATETIME);
        assertThat(type(OracleTypes.TIMESTAMPLTZ, "TIMESTAMP WITH LOCAL TIME ZONE", 0, 6)
                        .fieldType())
                .isEqualTo(FieldType.ZONED_DATETIME);
        assertThat(type(OracleTypes.BINARY_FLOAT, "BINARY_FLOAT", 0, 0).fieldType())
                .isEqualTo(FieldType.FLOAT);
        assertThat(type(OracleTypes.BINARY_DOUBLE, "BINARY_DOUBLE", 0, 0).fieldType())
                .isEqualTo(FieldType.DOUBLE);
        assertThat(type(OracleTypes.NUMBER, "NUMBER", 126, -127)).isEqualTo(SqlType.of(SqlType.SqlKind.DECIMAL, 0, 0));
        assertThat(type(OracleTypes.NUMBER, "NUMBER", 5, -2)).isEqualTo(SqlType.of(SqlType.SqlKind.DECIMAL, 7, 0));
        assertThat(type(Types.OTHER, "DECFLOAT", 34, 0).fieldType()).isEqualTo(FieldType.DECIMAL);
    }

    @Test
    void aTimeIsBoundAsTextOnlyForTheDriversThatLackJavaTime() {
        Offset offset = new Offset(FieldType.DATETIME, "2026-01-02T03:04:05.000006");

        assertThat(offset.value(Vendor.OTHER, "DB2/LINUXX8664")).isEqualTo("2026-01-02 03:04:05.000006");
        assertThat(offset.value(Vendor.OTHER, "Oracle")).isEqualTo(LocalDateTime.of(2026, 1, 2, 3, 4, 5, 6000));
    }

    @ParameterizedTest
    @CsvSource({
        "Oracle, MDSYS, T, true", "Oracle, SHOP, BIN$a==$0, true", "Oracle, EASYS, T, false",
                "DB2/NT64, SYSIBM, T, true",
        "DB2, SHOP, T, false", "HDB, _SYS_BI, T, true", "HDB, SYSTEM, T, false", "H2, SYSTEM, T, false"
    })
    void aDatabasesOwnTablesAreLeftOut(String product, String schema, String table, boolean isItsOwn) {
        assertThat(Products.isItsOwn(product, new TableName(schema, table))).isEqualTo(isItsOwn);
    }

    @ParameterizedTest
    @CsvSource({"Oracle, NUMBER(10), VARCHAR2(9)", "DB2, DECIMAL(10), VARCHAR(9)"})
    void aTableWithAwkwardNamesIsReadOnFromItsOffsets(String mode, String number, String text) throws Exception {
        String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";MODE=" + mode;
        try (Connection db = DriverManager.getConnection(url);
                Statement sql = db.createStatement()) {
            String table = "\"Order \"\"1\"\"\"";
            sql.execute("CREATE TABLE " + table + " (\"select\" " + number + ", \"Line\" " + text
                    + ", AT TIMESTAMP(6), PRIMARY KEY (\"select\", \"Line\"))");
            String insert = "INSERT INTO " + table + " VALUES (%d, '%s', TIMESTAMP '2026-01-02 03:04:05.00000%d')";
            sql.execute(insert.formatted(2, "b", 1));
            Files.writeString(
                    server.config(),
                    "sources: {s: {type: jdbc-tables, url: '" + url + "', tables: 'PUBLIC.*', offsetColumn: at}}");
            assertThat(server.drain()).isTrue();
            sql.execute(insert.formatted(2, "c", 1));
            sql.execute(insert.formatted(1, "a", 2));
            assertThat(server.drain()).isTrue();

            assertThat(server.start().values("s"))
                    .containsExactly(
                            "{\"select\":2,\"Line\":\"b\",\"AT\":\"2026-01-02T03:04:05.000001\"}",
                            "{\"select\":2,\"Line\":\"c\",\"AT\":\"2026-01-02T03:04:05.000001\"}",
                            "{\"select\":1,\"Line\":\"a\",\"AT\":\"2026-01-02T03:04:05.000002\"}");
        }
    }

    private static SqlType type(int code, String name, int precision, int scale) throws SQLException {
        Map<String, Object> answers = Map.of(
                "getColumnType",
                code,
                "getColumnTypeName",
                name,
                "getPrecision",
                precision,
                "getScale",
                scale,
                "isSigned",
                true);
        return QueryResult.type(
                (ResultSetMetaData) Proxy.newProxyInstance(
                        OtherDatabasesTest.class.getClassLoader(),
                        new Class<?>[] {ResultSetMetaData.class},
                        (proxy, method, arguments) -> answers.get(method.getName())),
                1);
    }
}
