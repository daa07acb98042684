package io.headrace.plugins.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.LocalServer;
import java.io.IOException;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ScriptStoreTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    /** The scripts are valid in all three languages. */
    @ParameterizedTest
    @EnumSource
    void theStoreOutlivesARestartAndForgetsAFailedRunAndItsTimersEmit(Dialect dialect) throws IOException {
        String script = """
                r = sdc.records[0]
                old = sdc.store.get(r.value['id'])
                sdc.store.put(r.value['id'], r.value)
                sdc.store.setTimer(r.value['id'], sdc.store.now() + r.value['wait'][0])
                r.value['old'] = old
                sdc.output.write(r)
                """;
        String onTimer = """
                r = sdc.createRecord('timer')
                r.value['expired'] = sdc.store.get(sdc.timer.key)
                sdc.store.remove(sdc.timer.key)
                sdc.output.write(r)
                """;
        String config =
                "flows: {f: {from: in, stages: [{%s, mode: record, storeVersion: 1, onTimer: %s}], targets: [{type: stream, stream: out}]}}"
                        .formatted(dialect.script(script), Dialect.quote(onTimer));
        String first = "{\"id\":7,\"wait\":[3600000]";
        server.start(config).post("in", first + "}{\"id\":7}");
        server.settle("f");
        assertThat(server.errorCodes("f")).containsExactly("SCRIPTING_05");

        server.start(config).post("in", "{\"id\":7,\"wait\":[50]}");
        server.awaitValues(
                "out",
                first + ",\"old\":null}",
                "{\"id\":7,\"wait\":[50],\"old\":" + first + "}}",
                "{\"expired\":{\"id\":7,\"wait\":[50]}}");
    }
}
