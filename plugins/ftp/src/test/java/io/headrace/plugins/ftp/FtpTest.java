package io.headrace.plugins.ftp;

import io.headrace.rig.Dropped;
import io.headrace.rig.FileSourceSuite;

class FtpTest extends FileSourceSuite {
    @Override
    protected Dropped newOrigin() throws Exception {
        return new Dropped(new FtpFolder(FtpFolder.Kind.OLD));
    }
}
