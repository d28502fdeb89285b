// Checks one proof with the ICS-23 authors' verifier, and prints "present", "absent" or "rejected".
// Usage: ics23 ROOT KEY VALUE PROOF, all in hex. An empty VALUE claims that the key is absent.
package main

import (
	"encoding/hex"
	"fmt"
	"log"
	"os"

	ics23 "github.com/cosmos/ics23/go"
)

func argument(index int) []byte {
	bytes, err := hex.DecodeString(os.Args[index])
	if err != nil {
		log.Fatal(err)
	}
	return bytes
}

func main() {
	root, key, value := argument(1), argument(2), argument(3)
	var proof ics23.CommitmentProof
	if err := proof.Unmarshal(argument(4)); err != nil {
		log.Fatal(err)
	}
	switch {
	case len(value) > 0 && ics23.VerifyMembership(ics23.SmtSpec, root, &proof, key, value):
		fmt.Println("present")
	case len(value) == 0 && ics23.VerifyNonMembership(ics23.SmtSpec, root, &proof, key):
		fmt.Println("absent")
	default:
		fmt.Println("rejected")
	}
}
