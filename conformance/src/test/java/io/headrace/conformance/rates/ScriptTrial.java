package io.headrace.conformance.rates;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.headrace.server.config.PluginFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.script.ScriptEngine;
import javax.script.ScriptEngineManager;

/** A script source beside the same script on the bare engine, where Jackson writes the records and each batch is synced. */
public final class ScriptTrial extends SourceTrial {
    static final String GROOVY = """
            for (int first = 1; first <= COUNT; first += 1000) {
                def batch = sdc.createBatch()
                for (int n = first; n < first + 1000; n++) {
                    def record = sdc.createRecord('order')
                    record.value = [n: n, id: 'order-' + ('' + (10000000 + n)).substring(1), FIELDS]
                    batch.add(record)
                }
                batch.process('orders', '' + first)
            }
            """;
    static final String JAVASCRIPT = """
            for (var first = 1; first <= COUNT; first += 1000) {
                var batch = sdc.createBatch();
                for (var n = first; n < first + 1000; n++) {
                    var record = sdc.createRecord('order');
                    record.value = {n: n, id: 'order-'.concat(String(10000000 + n).substring(1)), FIELDS};
                    batch.add(record);
                }
                batch.process('orders', String(first));
            }
            """;
    static final String JYTHON = """
            for first in xrange(1, COUNT + 1, 1000):
                batch = sdc.createBatch()
                for n in xrange(first, first + 1000):
                    record = sdc.createRecord('order')
                    record.value = {'n': n, 'id': 'order-' + str(10000000 + n)[1:], FIELDS}
                    batch.add(record)
                batch.process('orders', str(first))
            """;

    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path file = Files.createTempFile("headrace-script", ".txt");
    private final String type;
    private final String engineName;
    private final ClassLoader engines;

    /** Stands in for a record. Scripts reach only public types. */
    public static final class BareRecord {
        public Object value;
    }

    /** Stands in for {@code sdc}, and for its batches. */
    public static final class BareSdc {
        private final SyncedLog log;

        BareSdc(SyncedLog log) {
            this.log = log;
        }

        public BareSdc createBatch() {
            return this;
        }

        public BareRecord createRecord(String id) {
            return new BareRecord();
        }

        public void add(BareRecord record) throws IOException {
            log.add(JSON.writeValueAsBytes(record.value));
        }

        public void process(String entity, String offset) throws IOException {
            log.sync();
        }
    }

    /** The script's records have the fields of the last order, apart from the number and the id. */
    ScriptTrial(int count, String type, String engineName, String script) throws IOException {
        super(count);
        this.type = type;
        this.engineName = engineName;
        this.engines = new PluginFolder(type).load(ScriptTrial.class.getClassLoader());
        String last = Orders.json(count);
        Files.writeString(
                file,
                script.replace("COUNT", "" + count)
                        .replace("FIELDS", last.substring(last.indexOf("\"region\""), last.length() - 1)));
    }

    @Override
    String keys() {
        return "type: " + type + ", file: '" + file + "'";
    }

    @Override
    void read(SyncedLog log) throws Exception {
        ScriptEngine engine = new ScriptEngineManager(engines).getEngineByName(engineName);
        engine.put("sdc", new BareSdc(log));
        engine.eval(Files.readString(file));
    }

    @Override
    public void close() throws IOException {
        Files.delete(file);
    }
}
