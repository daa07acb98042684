package io.headrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.writer.CsvWriter;
import io.headrace.kit.format.Format;
import java.io.BufferedWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.openjdk.jmh.infra.Blackhole;

/** What a program does with a format's usual library and nothing else: reads each value as a Java object, and writes rows of them. */
abstract class BareLoop {
    final List<String> columns;
    final List<Object[]> rows;
    final byte[] file;

    private BareLoop(List<Map<String, Object>> maps, byte[] file) {
        this.columns = List.copyOf(maps.get(0).keySet());
        this.rows = maps.stream().map(row -> row.values().toArray()).toList();
        this.file = file;
    }

    abstract void read(Blackhole sink) throws Exception;

    abstract void write(OutputStream out) throws Exception;

    static BareLoop of(Format format, List<Map<String, Object>> rows, String schema, byte[] file) throws IOException {
        return switch (format.word()) {
            case "csv" -> new FastCsv(rows, file);
            case "xml" -> new Stax(rows, file);
            case "avro" -> new Avro(rows, file, new Schema.Parser().parse(schema));
            case "parquet" -> new Parquet(rows, file, MessageTypeParser.parseMessageType(schema));
            default -> new Jackson(rows, file);
        };
    }

    private static final class FastCsv extends BareLoop {
        FastCsv(List<Map<String, Object>> rows, byte[] file) {
            super(rows, file);
        }

        @Override
        void read(Blackhole sink) {
            CsvReader.builder().ofCsvRecord(new ByteArrayInputStream(file)).forEach(sink::consume);
        }

        @Override
        void write(OutputStream out) throws IOException {
            try (CsvWriter csv = CsvWriter.builder().build(out)) {
                for (Object[] row : rows) {
                    CsvWriter.CsvWriterRecord cells = csv.writeRecord();
                    for (Object value : row) {
                        cells.writeField(value.toString());
                    }
                    cells.endRecord();
                }
            }
        }
    }

    private static final class Stax extends BareLoop {
        Stax(List<Map<String, Object>> rows, byte[] file) {
            super(rows, file);
        }

        @Override
        void read(Blackhole sink) throws XMLStreamException {
            XMLStreamReader xml =
                    XMLInputFactory.newDefaultFactory().createXMLStreamReader(new ByteArrayInputStream(file));
            while (xml.hasNext()) {
                xml.next();
                sink.consume(xml.isStartElement() ? xml.getLocalName() : xml.isCharacters() ? xml.getText() : "");
            }
        }

        @Override
        void write(OutputStream out) throws XMLStreamException {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory()
                    .createXMLStreamWriter(new BufferedWriter(new OutputStreamWriter(out, UTF_8)));
            xml.writeStartElement("records");
            for (Object[] row : rows) {
                xml.writeStartElement("record");
                for (int i = 0; i < row.length; i++) {
                    xml.writeStartElement(columns.get(i));
                    xml.writeCharacters(row[i].toString());
                    xml.writeEndElement();
                }
                xml.writeEndElement();
            }
            xml.writeEndDocument();
            xml.flush();
        }
    }

    private static final class Avro extends BareLoop {
        private final Schema schema;

        Avro(List<Map<String, Object>> rows, byte[] file, Schema schema) {
            super(rows, file);
            this.schema = schema;
        }

        @Override
        void read(Blackhole sink) throws IOException {
            try (DataFileStream<GenericRecord> in =
                    new DataFileStream<>(new ByteArrayInputStream(file), new GenericDatumReader<>())) {
                in.forEach(sink::consume);
            }
        }

        @Override
        void write(OutputStream out) throws IOException {
            try (DataFileWriter<GenericRecord> writer =
                    new DataFileWriter<GenericRecord>(new GenericDatumWriter<>()).create(schema, out)) {
                for (Object[] row : rows) {
                    GenericRecord record = new GenericData.Record(schema);
                    for (int i = 0; i < row.length; i++) {
                        record.put(i, row[i]);
                    }
                    writer.append(record);
                }
            }
        }
    }

    private static final class Parquet extends BareLoop {
        private final MessageType schema;

        Parquet(List<Map<String, Object>> rows, byte[] file, MessageType schema) {
            super(rows, file);
            this.schema = schema;
        }

        @Override
        void read(Blackhole sink) throws IOException {
            InputFile input = new InputFile() {
                @Override
                public long getLength() {
                    return file.length;
                }

                @Override
                public SeekableInputStream newStream() {
                    ByteArrayInputStream in = new ByteArrayInputStream(file);
                    return new DelegatingSeekableInputStream(in) {
                        @Override
                        public long getPos() {
                            return (long) file.length - in.available();
                        }

                        @Override
                        public void seek(long position) throws IOException {
                            in.reset();
                            in.skipNBytes(position);
                        }
                    };
                }
            };
            try (ParquetFileReader in = ParquetFileReader.open(input)) {
                for (PageReadStore pages = in.readNextRowGroup(); pages != null; pages = in.readNextRowGroup()) {
                    var groups = new ColumnIOFactory()
                            .getColumnIO(schema)
                            .getRecordReader(pages, new GroupRecordConverter(schema));
                    for (long left = pages.getRowCount(); left > 0; left--) {
                        sink.consume(groups.read());
                    }
                }
            }
        }

        @Override
        void write(OutputStream out) throws IOException {
            Path discard = Path.of("/dev/null");
            try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(discard))
                    .withConf(new PlainParquetConfiguration())
                    .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
                    .withType(schema)
                    .build()) {
                for (Object[] row : rows) {
                    Group group = new SimpleGroup(schema);
                    for (int i = 0; i < row.length; i++) {
                        add(group, i, row[i]);
                    }
                    writer.write(group);
                }
            }
        }

        private static void add(Group group, int field, Object value) {
            if (value instanceof Long number) {
                group.add(field, number);
            } else if (value instanceof Integer number) {
                group.add(field, number);
            } else if (value instanceof Double number) {
                group.add(field, number);
            } else if (value instanceof Boolean flag) {
                group.add(field, flag);
            } else {
                group.add(field, (String) value);
            }
        }
    }

    /** SDC Record is JSON, which StreamSets reads and writes with Jackson. Writing takes trees that are already made. */
    private static final class Jackson extends BareLoop {
        private final JsonFactory factory = new JsonFactory();
        private final List<JsonNode> trees;

        Jackson(List<Map<String, Object>> rows, byte[] file) throws IOException {
            super(rows, file);
            trees = new ObjectMapper()
                    .readerFor(JsonNode.class)
                    .<JsonNode>readValues(file, 1, file.length - 1)
                    .readAll();
        }

        @Override
        void read(Blackhole sink) throws IOException {
            try (JsonParser parser = factory.createParser(file, 1, file.length - 1)) {
                while (parser.nextToken() != null) {
                    sink.consume(parser.getText());
                }
            }
        }

        @Override
        void write(OutputStream out) throws IOException {
            new ObjectMapper().writer().writeValues(out).writeAll(trees).close();
        }
    }
}
