package io.headrace.plugins.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.RecordFault;
import io.headrace.rig.Formats;
import io.headrace.testkit.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AvroTest {
    private static final String SCHEMA = """
            {"type":"record","name":"r","fields":[
              {"name":"id","type":["null","int","string"]},
              {"name":"price","type":["null",{"type":"bytes","logicalType":"decimal","precision":6,"scale":2}],"default":null},
              {"name":"kind","type":{"type":"enum","name":"k","symbols":["a","b"]},"default":"b"},
              {"name":"tags","type":{"type":"map","values":{"type":"long","logicalType":"timestamp-micros"}},"default":{}},
              {"name":"next","type":["null","r"],"default":null}]}""";

    @Test
    void avrosOwnReaderAgreesWithWhatIsWritten() throws IOException {
        byte[] file = Formats.writeLines(
                "avro",
                "{\"id\":\"x\",\"tags\":{\"t\":\"1970-01-01T01:00:01+01:00\"},\"next\":{\"id\":2,\"kind\":\"a\"}}",
                "schema",
                SCHEMA);

        try (DataFileStream<Object> in = new DataFileStream<>(
                new ByteArrayInputStream(file),
                new GenericDatumReader<>(null, null, new GenericData().setFastReaderEnabled(false)))) {
            assertThat(Json.parse(in.next().toString())).isEqualTo(Json.parse("""
                    {"id":"x","price":null,"kind":"b","tags":{"t":1000000},"next":{"id":2,"price":null,"kind":"a","tags":{},"next":null}}"""));
        }
    }

    @Test
    void decimalsComeBackExactlyOrNotAtAll() throws IOException {
        byte[] file =
                Formats.writeLines("avro", "{\"price\":-0.05}\n{\"price\":1.28}\n{\"price\":null}", "schema", SCHEMA);
        assertThat(Formats.read("avro", file))
                .map(record -> Json.parse(record).get("price").toString())
                .containsExactly("-0.05", "1.28", "null");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{\"price\":0.125} | /price is 0.125, and the schema needs a decimal(6,2)",
                "{\"price\":10000} | decimal(6,2)",
                "{\"id\":1.5} | one of null, int, string",
                "{\"kind\":\"c\"} | one of a, b",
                "{\"tags\":{\"t\":\"2026-12-25T00:00:00.0000001Z\"}} | /tags/t",
                "{\"next\":{\"extra\":1}} | /next/extra has no place",
                "[1] | not a map"
            })
    void aValueThatDoesNotFitIsAFaultThatNamesIt(String record, String message) {
        assertThatThrownBy(() -> Formats.writeLines("avro", record, "schema", SCHEMA))
                .isInstanceOf(RecordFault.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
    void readsEveryCodecWithItsSchemaAndUnionIndexes(String codec) throws IOException {
        Schema schema = new Schema.Parser().parse(SCHEMA);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>())
                .setCodec(CodecFactory.fromString(codec))
                .create(schema, file)) {
            out.append(new GenericRecordBuilder(schema).set("id", "x").build());
        }

        assertThat(Formats.records("avro", file.toByteArray())
                        .get(0)
                        .ownHeaders()
                        .toMap())
                .containsEntry("avroSchema", schema.toString())
                .containsEntry("avro.union.typeIndex./id", "2")
                .containsEntry("avro.union.typeIndex./price", "0");
        assertThat(Formats.records("avro", file.toByteArray(), "skipUnionIndexes", "true")
                        .get(0)
                        .ownHeaders()
                        .toMap()
                        .keySet())
                .noneMatch(name -> name.contains("union"));
    }

    @Test
    void readsSingleMessagesByTheirSchema() throws IOException {
        Schema schema = new Schema.Parser().parse(SCHEMA);
        ByteBuffer message = new BinaryMessageEncoder<>(GenericData.get(), schema)
                .encode(new GenericRecordBuilder(schema).set("id", 7).build());
        byte[] marked = new byte[message.remaining()];
        message.get(marked);
        String expected = "{\"id\":7,\"price\":null,\"kind\":\"b\",\"tags\":{},\"next\":null}";

        assertThat(Formats.read("avro", marked, "schema", SCHEMA)).containsExactly(expected);
        assertThat(Formats.read("avro", Arrays.copyOfRange(marked, 10, marked.length), "schema", SCHEMA))
                .containsExactly(expected);
        assertThatThrownBy(() -> Formats.read("avro", marked, "schema", "\"long\""))
                .hasMessageContaining("another schema");
        assertThatThrownBy(() -> Formats.read("avro", marked)).hasMessageContaining("set schema");
    }
}
