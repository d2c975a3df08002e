// Reads RGB pictures from standard input (width, height, bytes), and prints each one's message in Base64.
import com.google.zxing.BinaryBitmap;
import com.google.zxing.RGBLuminanceSource;
import com.google.zxing.ReaderException;
import com.google.zxing.common.HybridBinarizer;
import com.google.zxing.qrcode.QRCodeReader;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

public class ZxingJudge {
    public static void main(String[] arguments) throws Exception {
        var input = new DataInputStream(new BufferedInputStream(System.in));
        try {
            while (true) {
                int width = input.readInt(), height = input.readInt();
                var bytes = input.readNBytes(3 * width * height);
                var pixels = new int[width * height];
                for (int i = 0; i < bytes.length; i++) pixels[i / 3] = pixels[i / 3] << 8 | bytes[i] & 255;
                var source = new RGBLuminanceSource(width, height, pixels);
                var message = "";
                try {
                    message = new QRCodeReader().decode(new BinaryBitmap(new HybridBinarizer(source))).getText();
                } catch (ReaderException unread) {
                    // An empty line says so.
                }
                System.out.println(Base64.getEncoder().encodeToString(message.getBytes(StandardCharsets.UTF_8)));
            }
        } catch (EOFException end) {
            // The benchmark has finished.
        }
    }
}
