package io.headrace.plugins.azure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.rig.Dropped;
import io.headrace.rig.FileSourceSuite;
import io.headrace.testkit.Subject;
import org.junit.jupiter.api.Test;

class BlobSourceTest extends FileSourceSuite {
    @Override
    protected Dropped newOrigin() throws Exception {
        return new Dropped(new AzuriteContainer());
    }

    @Test
    void aKeyThatWasCopiedBadlyIsRefusedAtTheStart() {
        assertThatThrownBy(() -> origin.start(server, origin.keys().replace("AccountKey=", "AccountKey=!")))
                .hasMessageContaining("connectionString is not one");
    }

    @Test
    void aSharedAccessSignatureWorksAndIsNeverShown() throws Exception {
        put("in/a.json", "1");
        origin.start(server, ((AzuriteContainer) origin.shelf).signed(origin.keys()) + ", archiveTo: done")
                .awaitValues("s", "1");
        Subject.eventually(() -> assertThat(origin.shelf.paths()).containsExactly("done/a.json"));
        origin.cut();

        assertThat(server.awaitStalled("s") + server.records("s") + server.records("events.s"))
                .doesNotContain("sig=");
    }
}
