package io.headrace.plugins.ftp;

import io.headrace.rig.Dropped;
import io.headrace.rig.FileSourceSuite;
import org.junit.jupiter.api.Test;

class FtpsTest extends FileSourceSuite {
    @Override
    protected Dropped newOrigin() throws Exception {
        return new Dropped(new FtpFolder(FtpFolder.Kind.EXPLICIT_TLS));
    }

    @Test
    void tlsMayStartWithTheConnection() throws Exception {
        origin.close();
        origin = new Dropped(new FtpFolder(FtpFolder.Kind.IMPLICIT_TLS));
        assertNamed(origin.mistakes());
        put("in/a.json", "1");
        start("").awaitValues("s", "1");
    }
}
