package io.headrace.plugins.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.record.FlowRecord;
import io.headrace.rig.Duck;
import io.headrace.rig.Formats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetTest {
    @TempDir
    Path temp;

    @Test
    void duckDbReadsTheTypesAndValuesOfAGivenSchema() throws Exception {
        String schema = """
                message m {
                  required binary city (STRING); optional int32 tiny (INTEGER(8,false)); optional fixed_len_byte_array(16) price (DECIMAL(30,2));
                  optional int32 day (DATE); optional int64 at (TIMESTAMP(MICROS,false)); optional fixed_len_byte_array(16) id (UUID);
                  optional group tags (MAP) { repeated group key_value { required int32 key; optional double value; } }
                  optional group unit%20list (LIST) { repeated group list { optional float element; } }
                }""";
        String record =
                "{\"city\":\"Łódź\",\"tiny\":255,\"price\":-0.05,\"day\":\"1500-01-02\",\"at\":\"2026-12-25T09:30:00.000001Z\",\"id\":\"00000000-0000-0001-0000-000000000002\",\"tags\":{\"7\":0.5},\"unit list\":[0.1,null]}";
        Path file = Files.write(temp.resolve("a.parquet"), Formats.writeLines("parquet", record, "schema", schema));

        assertThat(Duck.types(file))
                .containsExactly(
                        "city|VARCHAR",
                        "tiny|UTINYINT",
                        "price|DECIMAL(30,2)",
                        "day|DATE",
                        "at|TIMESTAMP",
                        "id|UUID",
                        "tags|MAP(INTEGER, DOUBLE)",
                        "unit list|FLOAT[]");
        assertThat(Duck.query("SELECT COLUMNS(*)::VARCHAR FROM '" + file + "'"))
                .containsExactly(
                        "Łódź|255|-0.05|1500-01-02|2026-12-25 09:30:00.000001|00000000-0000-0001-0000-000000000002|{7=0.5}|[0.1, NULL]");
        assertThat(Formats.read("parquet", Files.readAllBytes(file))).containsExactly(record);
        assertThatThrownBy(() -> Formats.writeLines("parquet", "{\"city\":\"x\",\"tiny\":256}", "schema", schema))
                .hasMessageContaining("/tiny is 256");
        assertThatThrownBy(() -> Formats.writeLines("parquet", "{}", "schema", schema))
                .hasMessageContaining("/city is missing");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "COMPRESSION zstd",
                "COMPRESSION gzip, PARQUET_VERSION v2",
                "COMPRESSION lz4_raw, ROW_GROUP_SIZE 2048"
            })
    void readsWhatDuckDbWrites(String options) throws Exception {
        Path file = temp.resolve("duck.parquet");
        Duck.query(
                "COPY (SELECT i, 18446744073709551615::UBIGINT AS u, 'NaN'::DOUBLE AS nan, TIME '01:02:03.000004' AS t, {'a': [i, NULL], 'b': NULL::INT} AS s, 'x' || i % 3 AS x"
                        + " FROM range(5000) r(i)) TO '" + file + "' (" + options + ")");

        List<FlowRecord> records = Formats.records("parquet", Files.readAllBytes(file));

        assertThat(records).hasSize(5000);
        FlowRecord last = records.get(4999);
        assertThat(last.ownHeaders().toMap())
                .containsEntry("avro.union.typeIndex./i", "1")
                .containsEntry("avro.union.typeIndex./s/b", "0");
        assertThat(last.fields().json())
                .hasToString(
                        "{\"i\":4999,\"u\":18446744073709551615,\"nan\":\"NaN\",\"t\":\"01:02:03.000004\",\"s\":{\"a\":[4999,null],\"b\":null},\"x\":\"x1\"}");
        Path copy =
                Files.write(temp.resolve("copy.parquet"), Formats.write("parquet", records, "schemaInHeader", "true"));
        assertThat(Duck.types(copy)).isEqualTo(Duck.types(file));
        assertThat(Duck.query("FROM '" + file + "' EXCEPT ALL FROM '" + copy + "'"))
                .isEmpty();
    }

    @Test
    void aUnionAsParquetAvroWritesItIsOneValueWithItsIndex() throws IOException {
        String schema = "message m { optional group id { optional int32 member0; optional binary member1 (STRING); } }";
        List<FlowRecord> records = Formats.records(
                "parquet", Formats.writeLines("parquet", "{\"id\":1}\n{\"id\":\"x\"}\n{}", "schema", schema));

        assertThat(records)
                .map(record ->
                        record.fields().json() + " " + record.ownHeaders().get("avro.union.typeIndex./id"))
                .containsExactly("{\"id\":1} 1", "{\"id\":\"x\"} 2", "{\"id\":null} 0");
    }
}
