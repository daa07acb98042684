package io.headrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CrashLoopIT {
    private static final int OUT_OF_MEMORY = 3;

    @RegisterExtension
    final Shell shell = new Shell();

    @Test
    void aFlowThatHasEndedTheProcessTwiceIsHeldAtItsRecordWhileTheRestGoesOn() throws IOException {
        shell.write("in/a.json", "1 2 3\n");
        shell.write("c.yaml", """
                sources: {s: {type: directory, path: in, stream: s}}
                flows:
                  greedy:
                    from: s
                    stages:
                      - type: javascript
                        script: |
                          if (sdc.records[0].value == 2) {
                              // Long enough for the runner to look whether the flow is only waiting.
                              for (var end = Date.now() + 1000; Date.now() < end;);
                              new java.util.ArrayList(1e9);
                          }
                          sdc.output.write(sdc.records[0]);
                    targets: [{type: stream, stream: scripted}]
                  plain: {from: s, targets: [{type: stream, stream: copied}]}
                """);
        shell.headrace("run", "c.yaml", "--once").expect(OUT_OF_MEMORY);
        shell.headrace("run", "c.yaml", "--once").expect(OUT_OF_MEMORY);

        Child server = shell.serve("c.yaml");
        long seq = server.records("s").get(1).get("seq").asLong();
        assertThat(server.awaitState("greedy", "stopped"))
                .contains("ended twice", "sequence " + seq, "--to " + (seq + 1) + " --skip");
        assertThat(server.post("s", "4").status()).isEqualTo(200);
        server.awaitValues("copied", "1", "2", "3", "4");
        assertThat(server.values("scripted")).containsExactly("1");

        server.control("greedy/rewind?skip=true&to=" + (seq + 1));
        server.awaitValues("scripted", "1", "3", "4");
    }
}
