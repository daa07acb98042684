package io.headrace.plugins.jdbc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.rig.Duck;
import io.headrace.rig.Formats;
import io.headrace.rig.Output;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each value goes once through a full load and once through the log, into a table that drift makes. */
class TypesTest {
    /** A type and its values. */
    private static final String POSTGRES = """
            boolean ; true ; false
            smallint ; -32768 ; 7
            integer ; 2147483647 ; -1
            bigint ; -9223372036854775808 ; 1
            numeric ; 123456789012345678901234567890.000000000000000000001 ; 'NaN' ; 1.500
            numeric(6,2) ; -0.05 ; 9999.9
            real ; 3.14 ; '-Infinity' ; 1e-40
            double precision ; 0.1::float8 + 0.2 ; 'NaN' ; '-0' ; 1e300
            money ; 12.34
            text ; E'tab\\t line\\n \\\\N "é😀' ; '' ; '\\N'
            varchar(5) ; 'ab '
            char(4) ; 'a'
            bytea ; '\\x00ff5c' ; ''
            date ; '2024-02-29' ; 'infinity' ; '0044-03-15 BC' ; '12345-01-01'
            time ; '23:59:59.999999' ; '24:00'
            timetz ; '01:02:03+05:30'
            timestamp ; '2020-07-17 18:00:22.123456' ; '-infinity' ; '0001-01-01'
            timestamp(3) with time zone ; '1900-01-01 00:00:00.5+02' ; '0001-01-01 BC'
            interval ; '1 year -2 days 03:04:05.6'
            uuid ; 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'
            json ; '{"b": 1.0,  "a": null}' ; 'null'
            jsonb ; '[1, "x"]' ; '"s"'
            xml ; '<a>b</a>'
            inet ; '10.0.0.0/8'
            bit(3) ; '101'
            integer[] ; '{{1,NULL},{3,4}}'
            text[] ; ARRAY['a"b', 'NULL', '']
            int4range ; '[1,5)'
            point ; '(1.5,2)'
            mood ; 'ok'
            amount ; 1.25
            """;

    private static final String MYSQL = """
            tinyint(1) ; 1 ; -128
            tinyint unsigned ; 255
            year ; 2155 ; 0
            smallint ; -32768
            mediumint ; -8388608 ; 8388607
            mediumint unsigned ; 16777215
            int unsigned zerofill ; 4294967295 ; 5
            bigint ; -9223372036854775808
            bigint unsigned ; 18446744073709551615 ; 1
            decimal(65,30) ; -12345678901234567890123456789012345.123456789012345678901234567891 ; 0
            decimal(6,2) ; -0.05 ; 10
            decimal(9) ; 999999999
            float ; 3.1415927 ; -1e-30 ; 16777216
            double ; 0.1e0 + 0.2e0 ; 1e300
            bit(1) ; 1
            bit(12) ; 2049
            bit(64) ; 18446744073709551615
            point ; ST_GeomFromText('POINT(1 2)')
            char(100) ; 'é😀'
            varchar(9) CHARACTER SET latin1 ; 'é€ ' ; ''
            varchar(9) CHARACTER SET utf16 ; 'ж😀'
            text ; 'a\\nb\\\\\\0'
            mediumtext CHARACTER SET cp1251 ; 'ж'
            binary(4) ; X'0100'
            varbinary(300) ; X'00ff00' ; ''
            longblob ; X'ff00'
            date ; '2024-02-29' ; '0000-00-00' ; '2020-00-05'
            time ; '-838:59:59' ; '12:00:00'
            time(1) ; '-00:00:00.5' ; '25:00:01.1'
            time(4) ; '-01:02:03.0004'
            time(6) ; '-00:00:01.000001' ; '23:59:59.12'
            datetime ; '9999-12-31 23:59:59' ; '0000-00-00 00:00:00'
            datetime(3) ; '1000-01-01 00:00:00.01'
            timestamp(6) NULL ; '2030-01-19 03:14:07.000001' ; 0
            enum('a', 'é') CHARACTER SET latin1 ; 'é' ; 'a'
            set('a', 'b', 'c') ; 'a,c' ; ''
            json ; '[1]' ; '"s"' ; 'null'
            """;

    private static final String MARIADB = """
            uuid ; 'a0eebc99-9c0b-1ef8-bb6d-6bb9bd380a00' ; 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'
            inet6 ; '2001:db8::1:0' ; '::ffff:1.2.3.4' ; '1:0:2:3:4:5:6:7'
            inet4 ; '10.0.0.0'
            varchar(9) COLLATE utf8mb4_uca1400_ai_ci ; 'é'
            """;

    private static final int ROWS = 5;

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @ParameterizedTest
    @MethodSource("io.headrace.rig.DbServer#all")
    void everyCommonTypeRoundTripsExactly(DbServer kind) throws IOException {
        Db source = kind.create();
        Db replica = kind.create();
        List<List<String>> columns = (source.isPostgres()
                        ? POSTGRES
                        : kind == DbServer.MARIADB ? MYSQL + MARIADB : MYSQL)
                .lines()
                .map(line -> List.of(line.split(" ; ", -1)))
                .toList();
        if (source.isPostgres()) {
            source.run("CREATE TYPE mood AS ENUM ('ok')", "CREATE DOMAIN amount AS numeric(5,2)");
        }
        source.run("CREATE TABLE t (id int PRIMARY KEY, "
                + each(columns, i -> "c" + i + " " + columns.get(i).get(0)) + ")");
        insert(source, columns, 0);
        server.start(
                "sources: {c: {type: " + (source.isPostgres() ? "postgres-cdc, slot: " + source.name() : "mysql-cdc")
                        + ", " + source.yaml() + ", tables: t}}",
                "flows:",
                "  f: {from: c, targets: [{type: jdbc, " + replica.yaml() + ", drift: true}]}",
                "  g: {from: c, targets: [{type: files, root: out, format: parquet}, {type: jdbc, url: 'jdbc:sqlite:copy.db', drift: true}]}");
        replica.awaitRows("SELECT count(*) FROM t", "" + ROWS);
        insert(source, columns, ROWS);
        replica.awaitRows("SELECT count(*) FROM t", "" + 2 * ROWS);
        for (int i = 0; i < columns.size(); i++) {
            String type = columns.get(i).get(0);
            String shown = source.isPostgres()
                    ? "c%d::text"
                    : type.matches("(float|bit|int).*")
                            ? "c%d + 0"
                            : type.contains("CHARACTER SET") ? "c%d" : "CAST(c%d AS BINARY)";
            String query = "SELECT " + shown.formatted(i) + " FROM t ORDER BY id";
            assertThat(replica.rows(query)).as(type).isEqualTo(source.rows(query));
        }
        List<JsonNode> records = server.records("c");
        for (int i = 0; i < ROWS; i++) {
            assertThat(withoutId(records.get(ROWS + i)))
                    .as("the log gives what the full load does")
                    .isEqualTo(withoutId(records.get(i)));
        }
        server.awaitDelivered("g");
        assertThat(Db.sqlite(server.folder().resolve("copy.db")).one("SELECT count(*) FROM t"))
                .isEqualTo("" + 2 * ROWS);
    }

    @Test
    void typesCrossBetweenDatabases() throws IOException {
        Db postgres = DbServer.POSTGRESQL
                .create()
                .run(
                        "CREATE TABLE a (id uuid PRIMARY KEY, b boolean, n numeric(9,3), t timestamptz, y bytea, j jsonb)",
                        "INSERT INTO a VALUES ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', true, 1.5, '2020-01-01 02:00:00.25+02', '\\x00ff', '{\"a\": 1}')");
        Db maria = DbServer.MARIADB.create();
        Db back = DbServer.POSTGRESQL.create();
        maria.run("CREATE TABLE seed (n int)");
        server.start(
                "sources:",
                "  p: {type: postgres-cdc, slot: " + postgres.name() + ", " + postgres.yaml() + ", tables: a}",
                "  m: {type: mysql-cdc, " + maria.yaml() + ", tables: '*'}",
                "flows:",
                "  f: {from: p, targets: [{type: jdbc, " + maria.yaml() + ", drift: true}]}",
                "  g: {from: m, targets: [{type: jdbc, " + back.yaml() + ", schema: public, drift: true}]}");
        back.awaitRows(
                "SELECT id, b, n, t, y, j FROM a",
                "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|1|1.500|2020-01-01 00:00:00.25|00ff|{\"a\": 1}");
    }

    @Test
    void aTimestampWithoutAZoneStaysSoInEveryTypedFormat() throws Exception {
        Db db = DbServer.POSTGRESQL
                .create()
                .run(
                        "CREATE TABLE t (id int PRIMARY KEY, seen timestamp, never timestamp)",
                        "INSERT INTO t VALUES (1, '2020-07-17 18:00:22.123456', NULL)");
        server.start(
                "sources: {c: {type: postgres-cdc, slot: " + db.name() + ", " + db.yaml() + ", tables: t}}",
                "flows: {f: {from: c, targets: [{id: p, type: files, root: parquet, format: parquet},",
                "  {id: a, type: files, root: avro, format: avro}, {id: s, type: files, root: sdc, format: sdc}]}}");
        String row = "{\"id\":1,\"seen\":\"2020-07-17T18:00:22.123456\",\"never\":null}";
        server.awaitValues("c", row);
        server.settle("f");
        assertThat(Duck.types(Output.files(server.folder().resolve("parquet")).get(0)))
                .containsExactly("id|INTEGER", "seen|TIMESTAMP", "never|TIMESTAMP");
        for (String format : List.of("parquet", "avro", "sdc")) {
            Path root = server.folder().resolve(format);
            assertThat(Formats.landed(root)).as(format).containsExactly(row.replace("456", "456Z"));
            byte[] again = Formats.write(
                    "avro",
                    Formats.records(
                            format, Files.readAllBytes(Output.files(root).get(0))));
            assertThat(new String(again, ISO_8859_1))
                    .as(format)
                    .contains("local-timestamp-micros", "local-timestamp-millis");
        }
    }

    private static String withoutId(JsonNode record) {
        return record.get("value").toString().replaceFirst("\"id\":\\d+", "")
                + record.get("fieldTypes")
                + record.get("fieldAttributes");
    }

    private static void insert(Db source, List<List<String>> columns, int firstId) {
        for (int row = 1; row <= ROWS; row++) {
            int nth = row;
            source.run(
                    source.isPostgres() ? "SELECT 1" : "SET sql_mode = ''",
                    "INSERT INTO t VALUES (" + (firstId + row) + ", "
                            + each(
                                    columns,
                                    i -> nth < columns.get(i).size()
                                            ? columns.get(i).get(nth)
                                            : "NULL") + ")");
        }
    }

    private static String each(List<List<String>> columns, IntFunction<String> text) {
        return IntStream.range(0, columns.size()).mapToObj(text).collect(Collectors.joining(", "));
    }
}
