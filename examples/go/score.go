// Scores one penguin from Go 1.21 or later, through the C API: go run score.go penguins.cpg
package main

// #cgo pkg-config: coppice_c
// #include <coppice.h>
// #include <stdlib.h>
import "C"

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"unsafe"
)

var penguin = map[string]any{
	"island": "Dream", "sex": "female",
	"bill_length_mm": 46.5, "bill_depth_mm": 17.9, "flipper_length_mm": 192.0, "body_mass_g": 3500.0,
}

// oneRow makes a tensor of one value. C may read Go's memory for as long as that is pinned.
func oneRow(value any, pins *runtime.Pinner) C.coppice_tensor {
	rows := C.int64_t(1)
	tensor := C.coppice_tensor{rank: 1, shape: &rows}
	switch value := value.(type) {
	case float64:
		number := C.float(value)
		tensor.dtype, tensor.data = C.COPPICE_FLOAT32, unsafe.Pointer(&number)
	case string:
		bytes := unsafe.SliceData([]byte(value))
		pins.Pin(bytes)
		text := C.coppice_string{data: (*C.char)(unsafe.Pointer(bytes)), size: C.size_t(len(value))}
		tensor.dtype, tensor.data = C.COPPICE_STRING, unsafe.Pointer(&text)
	default:
		log.Fatalf("an input has the value %v, which is no number or string", value)
	}
	pins.Pin(tensor.shape)
	pins.Pin(tensor.data)
	return tensor
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: score penguins.cpg")
	}
	var failure C.coppice_error
	check := func(status C.coppice_status) {
		if status != C.COPPICE_OK {
			log.Fatal(C.GoString(&failure.message[0]))
		}
	}
	path, signature, output := C.CString(os.Args[1]), C.CString("predict"), C.CString("classes")
	for _, text := range []*C.char{path, signature, output} {
		defer C.free(unsafe.Pointer(text))
	}

	// Goroutines may share the session, but each needs a runner of its own.
	var session *C.coppice_session
	check(C.coppice_session_load(path, nil, 0, &session, &failure))
	defer C.coppice_session_free(session)
	var runner *C.coppice_runner
	check(C.coppice_runner_create(session, signature, &output, 1, &runner, &failure))
	defer C.coppice_runner_free(runner)

	var pins runtime.Pinner
	defer pins.Unpin()
	var count C.size_t
	ports := C.coppice_runner_inputs(runner, &count)
	var inputs []C.coppice_tensor
	for _, port := range unsafe.Slice(ports, count) {
		inputs = append(inputs, oneRow(penguin[C.GoString(port.name)], &pins))
	}

	var outputs *C.coppice_tensor
	check(C.coppice_runner_run(runner, &inputs[0], count, 0, &outputs, &failure))
	species := (*C.coppice_string)(outputs.data)
	fmt.Println(C.GoStringN(species.data, C.int(species.size)))
}
