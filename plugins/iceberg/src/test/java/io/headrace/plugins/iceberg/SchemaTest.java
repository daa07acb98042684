package io.headrace.plugins.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.rig.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaTest extends LakeTest {
    @Test
    void aTableIsInferredAndGrowsWithItsRecords() throws IOException {
        start("");
        send("{'n':1,'s':'é😀','none':null,'empty':[],'in':{'a':true},'list':[{'x':1}]}");
        send("{'n':2,'none':1.5,'empty':['a',1],'in':{'b':'x'},'list':[{'y':'z'},null],'big':12345678901234567890123}");

        assertThat(lake.columns("t"))
                .map(column -> column.replaceAll("\\d+: (?=[a-z])|optional ", ""))
                .containsExactly(
                        "n: long",
                        "s: string",
                        "in: struct<a: boolean, b: string>",
                        "list: list<struct<x: long, y: string>>",
                        "none: double",
                        "empty: list<string>",
                        "big: decimal(38, 0)");
        assertRows(
                "t",
                "{'n':1,'s':'é😀','in':{'a':true,'b':null},'list':[{'x':1,'y':null}],'none':null,'empty':null,'big':null}",
                "{'n':2,'s':null,'in':{'a':null,'b':'x'},'list':[{'x':null,'y':'z'},null],'none':1.5,'empty':['a','1'],'big':'12345678901234567890123'}");
        assertThat(lake.ask("t", "table.format_version").asInt()).isEqualTo(2);
    }

    @Test
    void wholeNumbersBecomeDoublesOnlyIfNoneIsRounded() throws IOException {
        start("");
        send("{'price':10,'at':{'lat':[52]},'id':9007199254740993}");
        send("{'price':10.5,'at':{'lat':[52.25]}}", "{'id':0.5}");

        assertThat(Lake.texts(lake.ask("t", "[str(row) for row in rows(table)]")))
                .containsExactlyInAnyOrder(
                        "{'price': 10.0, 'at': {'lat': [52.0]}, 'id': 9007199254740993}",
                        "{'price': 10.5, 'at': {'lat': [52.25]}, 'id': None}");
        assertThat(server.errorCodes("f")).containsExactly("SCHEMA_MISMATCH");
    }

    @Test
    void aValueThatDoesNotFitIsAnErrorRecordAndChangesNothing() throws IOException {
        start(", columns: {price: 'decimal(5, 2)', at: timestamptz, local: timestamp}");
        send(
                "{'n':1,'price':1.5,'at':'2026-01-02T03:04:05+01:00'}",
                "{'n':'007','extra':1}",
                "{'price':1.005}",
                "{'at':1700000000}",
                "{'at':'2026-01-02T03:04:05.000000001Z'}",
                "{'local':'2026-01-02T03:04:05+01:00'}",
                "[1]",
                "{'N':2}",
                "{'':2}");

        assertRows("t", "{'n':1,'price':'1.50','at':'2026-01-02T02:04:05+00:00'}");
        assertThat(server.errorCodes("f"))
                .containsExactly(
                        "SCHEMA_MISMATCH",
                        "SCHEMA_MISMATCH",
                        "SCHEMA_MISMATCH",
                        "SCHEMA_MISMATCH",
                        "SCHEMA_MISMATCH",
                        "SCHEMA_MISMATCH",
                        "COLUMN_NAME_INVALID",
                        "COLUMN_NAME_INVALID");
    }

    @Test
    void theStringsOfACsvFileTakeTheTypesOfTheirColumns() throws IOException {
        start(", columns: {wind: double, price: 'decimal(4, 2)', n: int, wet: boolean}");
        sendTo("t?format=csv", "wind,price,n,wet", "4.7,1.50,7,true", "4.7,1.50,007,true");

        assertRows("t", "{'wind':4.7,'price':'1.50','n':7,'wet':true}");
        assertThat(server.records("errors.f").toString()).contains("007", "unfitValues: nullify");
    }

    @Test
    void aTypeOrPartitionThatAnExistingTableCannotTakeIsReported() throws IOException {
        start("");
        send("{'day':'2026-01-01'}");
        start(", columns: {day: date}");
        send("{'day':'2026-01-02'}");
        assertThat(server.flow("f").toString()).contains("stays a string");

        start(", partitionBy: [year(day)]");
        send("{'day':'2026-01-03'}");
        assertThat(server.flow("f").toString()).contains("is not partitioned by year(day)");
    }

    @Test
    void suchAValueCanBeStoredAsNull() throws IOException {
        start(", unfitValues: nullify");
        send("{'n':1,'s':'a'}", "{'n':'two','s':'b'}");

        assertRows("t", "{'n':1,'s':'a'}", "{'n':null,'s':'b'}");
    }

    @Test
    void theTypesOfAConvertStageAreKept() throws IOException {
        start("{type: convert, fields: {/d: date, /at: datetime, /m: decimal}}", "");
        send("{'d':'2026-01-02','at':'2026-01-02T03:04:05.5Z','m':'1.25'}");

        assertThat(lake.columns("t")).containsExactly("d: date", "at: timestamptz", "m: decimal(38, 18)");
    }

    @Test
    void keysThatAreDataAreRefusedUnlessTheirMapIsAString() throws IOException {
        String wide =
                IntStream.range(0, 2001).mapToObj(i -> "'k" + i + "':1").collect(Collectors.joining(",", "{", "}"));
        start(", columns: {text: string}");
        send("{'map':" + wide + "}", "{'text':" + wide + "}");

        assertThat(server.errorCodes("f")).containsExactly("TOO_MANY_COLUMNS");
        assertThat(lake.ask("t", "rows(table)[0]['text']").asText()).isEqualTo(wide.replace('\'', '"'));
    }

    @Test
    void namesFromRecordsStayTextAndNeverReachAPath() throws IOException {
        start(", table: \"${record:value('/to')}\", partitionBy: [to]");
        send("{'to':'../../x y','a.b':1,'c d':2}", "{'to':''}");

        assertRows("default.../../x y", "{'to':'../../x y','a.b':1,'c d':2}");
        assertThat(lake.ask("default.../../x y", "data_files(table)[0].file_path")
                        .asText())
                .matches(Pattern.quote(server.folder() + "/lake/default/") + "[\\w-]+/data/[\\w-]+\\.parquet");
        assertThat(server.errorCodes("f")).containsExactly("TABLE_NAME_INVALID");
    }

    @Test
    void partitionsGetAFileEachAlthoughFewFilesMayBeOpen() throws IOException {
        start(", partitionBy: [day(at), 'bucket(4, id)'], maxOpenFiles: 2");
        send(IntStream.range(0, 3000)
                .mapToObj(i -> "{'id':%d,'at':'2026-01-0%dT23:00:00-02:00'}".formatted(i, 1 + i % 3))
                .toArray(String[]::new));

        assertThat(Lake.texts(lake.ask("t", "[str(field.transform) for field in table.spec().fields]")))
                .containsExactly("day", "bucket[4]");
        assertThat(count("len(data_files(table))")).isBetween(12L, 36L);
        assertThat(count("len(table.scan(row_filter=\"at < '2026-01-03T00:00:00+00:00'\").to_arrow())"))
                .isEqualTo(1000);
        assertThat(count("len(table.scan(row_filter='id = 77').to_arrow())")).isEqualTo(1);
    }

    @Test
    void aTableOfAnotherProgramKeepsItsTypesAndRules() throws IOException {
        Files.createDirectory(server.folder().resolve("lake"));
        lake.ask(
                "",
                "[catalog.create_namespace('default'), catalog.create_table('default.t', pyarrow.schema([pyarrow.field('n', pyarrow.int32(), False),"
                        + " ('tags', pyarrow.map_(pyarrow.string(), pyarrow.int64()))])).name()]");
        start("");
        send("{'n':1,'tags':{'a':2}}", "{'tags':{}}", "{'n':3000000000}");

        assertRows("t", "{'n':1,'tags':[['a',2]]}", "{'n':3000000000,'tags':null}");
        assertThat(server.errorCodes("f")).containsExactly("SCHEMA_MISMATCH");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "snappy", "uncompressed"})
    void eachCodecIsWrittenAndReadBack(String codec) throws IOException {
        start(", tableProperties: {write.parquet.compression-codec: " + codec + "}");
        sendTo(DEBEZIUM, change('c', "null", "{'id':1,'s':'a'}"));
        sendTo(DEBEZIUM, change('u', "{'id':1}", "{'id':2}"));

        assertRows("t", "{'id':2,'s':'a'}");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "type: iceberg | warehouse is missing",
                "type: iceberg, warehouse: 's3://b' | needs a catalog",
                "type: iceberg, warehouse: l, catalog: 'thrift://h' | not a catalog's URL",
                "type: iceberg, warehouse: l, partitionBy: [bucket(16, id)] | need quotes in a YAML list",
                "type: iceberg, warehouse: l, columns: {a: varchar} | not a column type",
                "type: iceberg, warehouse: l, tableProperties: {history.expire.max-snapshot-age-ms: 7d} | with no unit",
                "type: iceberg, warehouse: l, token: x | a REST catalog takes a token"
            })
    void aMistakeInTheConfigNamesItsFix(String keys, String words) {
        assertThatThrownBy(() -> server.start("flows: {f: {from: t, targets: [{" + keys + "}]}}"))
                .hasMessageContaining(words);
    }
}
