// Reads grey pictures from standard input (width, height, bytes), and prints each one's message in Base64.
import boofcv.factory.fiducial.FactoryFiducial;
import boofcv.struct.image.GrayU8;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

public class BoofCvJudge {
    public static void main(String[] arguments) throws Exception {
        boofcv.concurrency.BoofConcurrency.USE_CONCURRENT = false;
        var detector = FactoryFiducial.qrcode(null, GrayU8.class);
        var input = new DataInputStream(new BufferedInputStream(System.in));
        try {
            while (true) {
                var picture = new GrayU8(input.readInt(), input.readInt());
                input.readFully(picture.data);
                detector.process(picture);
                var found = detector.getDetections();
                var message = found.isEmpty() ? "" : found.get(0).message;
                System.out.println(Base64.getEncoder().encodeToString(message.getBytes(StandardCharsets.UTF_8)));
            }
        } catch (EOFException end) {
            // The benchmark has finished.
        }
    }
}
